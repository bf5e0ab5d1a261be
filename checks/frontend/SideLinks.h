// How one side of a file depends on the code of the other.
#ifndef COHORT_CHECKS_FRONTEND_SIDELINKS_H
#define COHORT_CHECKS_FRONTEND_SIDELINKS_H

#include "checks/frontend/Definitions.h"
#include "llvm/IR/Module.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace cohort {

struct SideLinks {
  /// Where the main file names functions whose bodies leave nothing in this
  /// side's IR. On the device, that holds only while UsedByHost stays the same.
  std::vector<uint32_t> ForeignBodies;
  /// The kernels that are instantiated, and the device variables that host code
  /// names. Sorted.
  std::vector<std::string> UsedByHost;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.ForeignBodies, S.UsedByHost);
  }
};

SideLinks findSideLinks(clang::ASTContext &Context, const Definitions &Defined,
                        const llvm::Module &IR);

} // namespace cohort

#endif
