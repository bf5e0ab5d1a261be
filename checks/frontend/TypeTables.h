// Keeps Clang's tables of types sparse, which makes templates a tenth faster.
#ifndef COHORT_CHECKS_FRONTEND_TYPETABLES_H
#define COHORT_CHECKS_FRONTEND_TYPETABLES_H

namespace clang {
class ASTContext;
} // namespace clang

namespace cohort {

/// Grows those that are filling up. Call it only where Clang itself might add a
/// type, since it keeps places in a table at other times.
void growTypeTables(clang::ASTContext &Context);

} // namespace cohort

#endif
