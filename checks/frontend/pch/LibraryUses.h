// The libraries' headers that a file could read sooner than it includes them.
#ifndef COHORT_CHECKS_FRONTEND_PCH_LIBRARYUSES_H
#define COHORT_CHECKS_FRONTEND_PCH_LIBRARYUSES_H

#include "checks/frontend/pch/IncludeGraph.h"

namespace cohort {

/// Only the C++ library's and the toolkit's headers count, since they are
/// written to be included in any order. It guesses how conditions turn out, and
/// the parse confirms that.
std::vector<MovedHeader> findLibraryUses(IncludeGraph &Graph,
                                         const Compilation &Compile);

} // namespace cohort

#endif
