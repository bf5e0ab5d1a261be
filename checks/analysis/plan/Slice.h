// The instructions whose values can matter to a check.
#ifndef COHORT_CHECKS_ANALYSIS_PLAN_SLICE_H
#define COHORT_CHECKS_ANALYSIS_PLAN_SLICE_H

#include "checks/analysis/plan/Accesses.h"
#include "llvm/ADT/DenseSet.h"

namespace llvm {
class Loop;
class LoopInfo;
} // namespace llvm

namespace cohort {

using AccessMap =
    llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<Access, 2>>;

struct Slice {
  llvm::DenseSet<const llvm::Instruction *> Needed;
  /// The loops that hold one of them, or decide where threads go next.
  llvm::DenseSet<const llvm::Loop *> LiveLoops;
  /// Whether it has the values that go to shared memory.
  bool HasSharedValues = false;
};

Slice sliceOf(const DeviceCode &Code, const llvm::Function &Kernel,
              const llvm::LoopInfo &Loops, const AccessMap &Accesses);

} // namespace cohort

#endif
