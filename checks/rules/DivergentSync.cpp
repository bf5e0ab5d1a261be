#include "checks/rules/Rules.h"
#include "checks/rules/Wording.h"

using namespace llvm;

namespace cohort {

/// Whole warps may stay away from a named barrier, and so may lanes that have
/// left: see BarrierCount.cpp. But bar.sync needs a warp's other lanes.
static bool splitsAlignedWarp(const Trace &Code, const Event &E,
                              const Split &Parted) {
  return E.What->Aligned &&
         Parted.Reacher / WarpSize == Parted.Skipper / WarpSize &&
         Evaluator(Code, Parted.Given).value(E.Exited, Parted.Skipper).is(0);
}

void checkDivergentSync(KernelFacts &Kernel, FindingSink &Sink) {
  const Trace &Code = Kernel.trace();
  for (const SyncSite &Site : Kernel.syncSites()) {
    const Event &E = Kernel.event(Site.Event);
    const std::optional<Split> &Parted = Site.Who.Witness;
    if (!Parted || E.What->Group <= Scope::Warp || E.kind() == Prim::Matrix)
      continue; // Warp collectives name their members: see WarpMask.cpp.
    if (E.What->isMbarrier() || (E.kind() == Prim::CountedBarrier &&
                                 !splitsAlignedWarp(Code, E, *Parted)))
      continue;
    Sink.at(Check::DivergentSync, *E.At, describe(Code, E, *Parted))
        .parting(Code, Site.Event, *Parted)
        .refutes(*E.At);
  }
}

} // namespace cohort
