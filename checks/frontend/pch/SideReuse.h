// Spares an editor the parse of one side after an edit to code of the other.
#ifndef COHORT_CHECKS_FRONTEND_PCH_SIDEREUSE_H
#define COHORT_CHECKS_FRONTEND_PCH_SIDEREUSE_H

#include "checks/frontend/Parse.h"

namespace cohort {

/// Gives what compile does, and keeps it under \p Key. With \p MayReuse, the
/// last result is used again if only its SideLinks::ForeignBodies have changed,
/// and all other text is in its old place.
SideResult compileOrReuse(const ParseRequest &Request, llvm::StringRef Key,
                          bool MayReuse, llvm::LLVMContext &Context);

} // namespace cohort

#endif
