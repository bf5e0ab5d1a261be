// The entry to the analysis of device code. Each function opens the obligations
// of one kind of subject, and answers those that it can.

#ifndef COHORT_CHECKS_DEVICE_JUDGE_H
#define COHORT_CHECKS_DEVICE_JUDGE_H

#include "checks/device/Results.h"
#include "checks/device/solve/Solver.h"
#include "checks/model/CallEffects.h"
#include "checks/model/Guarantee.h"

namespace cohort {

struct Question {
  LaunchConfig Launched;
  /// The launches that it stands for. A null one is not in sight.
  llvm::ArrayRef<const Launch *> Sources;
  /// Look for faults, besides proving participation.
  bool Search = false;
  /// The program supplies the block's shape, so a wrong one is a fault.
  bool Supplied = false;
  /// The properties to prove besides participation.
  ByGuarantee<bool> Verify = {};
  /// The kernel's plan for Purpose::Pipeline, which few kernels need.
  llvm::function_ref<const KernelPlan &()> PipelinePlan = nullptr;
  /// Where to print the trace of that plan.
  llvm::raw_ostream *Dump = nullptr;
};

/// A kernel at one launch.
Results judgeKernel(const KernelPlan &Plan, const Question &Asked,
                    Solver &Engine);
/// Its accesses to global memory, with a plan for Purpose::Global or
/// Purpose::GlobalValues. Sets \p NeedsValues if the second could tell more.
Results judgeGlobalMemory(const KernelPlan &Plan, const Question &Asked,
                          bool &NeedsValues);
/// What holds for a kernel at any launch.
Results judgeCode(const KernelPlan &Plan);
/// A launch against the limits of the hardware and the kernel's attributes.
Results judgeLaunch(const DeviceCode &Code, const llvm::Function &Kernel,
                    const Launch &Source);
/// The calls of a module in which no function is normalised yet.
Results judgeCalls(const DeviceCode &Code, const CallEffects &Calls,
                   Scope Narrowest);

/// How a block fits the static shared arrays that its threads index.
struct ArrayFit {
  /// The threads that go past the end of an array, or of a row.
  ThreadSet Outside;
  /// Some array has just one element for each thread.
  bool IsFilled = false;
};
ArrayFit fitOfArrays(const KernelPlan &Plan, const LaunchConfig &Launched);

/// Opens the obligation of each sync site, and answers none.
void openSites(const KernelPlan &Plan, Results &Out);

/// Whether an access that was found out of bounds may touch another object. A
/// read past the end of dynamic shared memory cannot: nothing lies there, and
/// the proof of races takes that memory to have no end.
bool mayReachOtherObject(const Results &Judged);

} // namespace cohort

#endif
