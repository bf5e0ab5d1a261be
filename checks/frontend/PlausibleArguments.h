// Arguments to try a kernel template with, if nothing instantiates it.

#ifndef COHORT_CHECKS_FRONTEND_PLAUSIBLEARGUMENTS_H
#define COHORT_CHECKS_FRONTEND_PLAUSIBLEARGUMENTS_H

#include "checks/model/LoweredUnit.h"

namespace clang {
class FunctionDecl;
class Sema;
} // namespace clang

namespace cohort {

/// Instantiates it a few times after the parse, but only if its parameters are
/// a few numbers, flags and element types.
std::optional<TemplateTrial>
instantiatePlausibly(const clang::FunctionDecl &Pattern,
                     clang::Sema &Semantics);

} // namespace cohort

#endif
