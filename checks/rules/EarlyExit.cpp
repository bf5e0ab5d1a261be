#include "checks/rules/Rules.h"
#include "checks/rules/Wording.h"

using namespace llvm;

namespace cohort {

void checkEarlyExit(KernelFacts &Kernel, FindingSink &Sink) {
  const Trace &Code = Kernel.trace();
  for (const SyncSite &Site : Kernel.syncSites()) {
    const Event &E = Kernel.event(Site.Event);
    const std::optional<Split> &Parted = Site.Who.Departure;
    if (!Parted || E.What->Group < Scope::Block || Parted->acrossBlocks() ||
        Sink.refuted(*E.At))
      continue;
    Evaluator Run(Code, Parted->Given);
    const auto Return = find_if(Code.Events, [&](const Event &Other) {
      return (Other.kind() == Prim::Return || Other.kind() == Prim::Exit) &&
             Run.value(Other.Guard, Parted->Skipper).is(1);
    });
    std::string What = describe(Code, E);
    Report Found = Sink.at(
        Check::EarlyExit, Return != Code.Events.end() ? *Return->At : *E.At,
        Parted->Skipping.describe() + " of " + Twine(Code.Pool.threads()) +
            (Parted->Always
                 ? Parted->Skipping.size() == 1 ? " returns" : " return"
                 : " may return") +
            " before a " + What);
    Found.trail(*E.At, "the others reach the " + What + " here")
        .parting(Code, Site.Event, *Parted);
  }
}

} // namespace cohort
