// Spares an editor the host side's parse after an edit within device code.
#ifndef COHORT_CHECKS_FRONTEND_PCH_HOSTREUSE_H
#define COHORT_CHECKS_FRONTEND_PCH_HOSTREUSE_H

#include "checks/frontend/Parse.h"

namespace cohort {

/// Gives what compile does for the host side. The last result under \p Key is
/// used again if only function bodies that it skipped have changed, and all
/// other text is in its old place.
SideResult compileOrReuse(const ParseRequest &Request, llvm::StringRef Key,
                          llvm::LLVMContext &Context);

} // namespace cohort

#endif
