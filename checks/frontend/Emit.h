// Runs CodeGen on a finished parse.
#ifndef COHORT_CHECKS_FRONTEND_EMIT_H
#define COHORT_CHECKS_FRONTEND_EMIT_H

#include "checks/frontend/Definitions.h"
#include "checks/frontend/Parse.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace cohort {

/// Adds the broken functions that the IR uses to \p Skipped.
std::unique_ptr<llvm::Module> emit(clang::CompilerInstance &Compiler,
                                   Definitions &Defined, const LowerJob &Job,
                                   llvm::LLVMContext &Context,
                                   std::vector<Gap> &Skipped);

} // namespace cohort

#endif
