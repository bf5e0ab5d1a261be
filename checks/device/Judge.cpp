#include "checks/device/Judge.h"
#include "checks/device/global/Global.h"
#include "checks/device/launch/Launches.h"
#include "checks/device/memory/Memory.h"
#include "checks/device/pipeline/Faults.h"
#include "checks/device/pipeline/Pipelines.h"
#include "checks/device/symex/Execute.h"
#include "checks/device/sync/Syncs.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cohort {

void openSites(const KernelPlan &Plan, Results &Out) {
  for (const Instruction *I : Plan.primitives())
    if (const Primitive &P = *Plan.code().primitiveOf(*I);
        isSite(P) && (P.isStatement() || !Plan.code().isTrusted(*I)))
      Out.open(Property::Participation, I);
}

/// Whether a fault that is known already would make nonsense of a run of the
/// pipeline.
static bool hasBrokenSync(const Results &Out) {
  return any_of(Out.obligations(), [&](const Obligation &Each) {
    // The model takes these as the hardware does.
    const Primitive *P = Each.At ? Out.code().primitiveOf(*Each.At) : nullptr;
    return Each.isRefuted() &&
           !(P && (P->Kind == Prim::Matrix || P->isClusterBarrier())) &&
           is_contained({Property::Participation, Property::BarrierCounts,
                         Property::BlockShape, Property::LaunchAttributes},
                        Each.Asks);
  });
}

/// Answers all that is about what syncs order.
static void judgeOrder(Inquiry &Kernel, const Question &Asked) {
  Results &Out = Kernel.Out;
  bool ProvesRaces = Asked.Verify[Guarantee::Races],
       ProvesDeadlocks = Asked.Verify[Guarantee::Deadlocks];
  std::optional<PipelineDoubts> Left;
  if ((Asked.Search || ProvesRaces || ProvesDeadlocks) &&
      hasPipeline(Kernel.Traced) && !hasBrokenSync(Out))
    Left = judgePipeline(Kernel, Asked, ProvesRaces || ProvesDeadlocks);
  bool IsRaceFree =
      Left && !Left->OfRaces && Out.refuted<pipeline::Hazard>().empty();
  if (Asked.Search && !IsRaceFree)
    judgeRaces(Kernel, ProvesRaces);
  else if (ProvesRaces && !IsRaceFree)
    proveRaces(Kernel);
  if (!Left) {
    if (ProvesDeadlocks)
      judgeDeadlocks(Kernel);
    return;
  }
  // The model of the pipeline knows more than the searches do.
  Out.replaceDoubts(Property::BarrierCounts, Left->OfDeadlocks);
  Out.replaceDoubts(Property::NoDeadlocks, Left->OfDeadlocks);
  if (Left->OfRaces || IsRaceFree) {
    Out.replaceDoubts(Property::RaceFreedom, Left->OfRaces);
    Out.replaceDoubts(Property::NoRaces, Left->OfRaces);
  }
}

static void search(Inquiry &Kernel, const Question &Asked) {
  TimeTraceScope Timer("Search");
  if (Asked.Supplied)
    judgeBlockShape(Kernel, Asked.Sources);
  judgeLaunchAttributes(Kernel, Asked.Sources);
  judgeSharedSize(Kernel, Asked.Sources);
  judgeDivergence(Kernel);
  judgeEarlyExits(Kernel);
  judgeSameArguments(Kernel);
  judgeWarpCollectives(Kernel);
  judgeBarrierCounts(Kernel);
  judgeRootResults(Kernel);
  judgeOrder(Kernel, Asked);
  judgeBounds(Kernel);
  judgeUnwrittenReads(Kernel);
  Kernel.Out.GuessOverruns =
      !Asked.Supplied && Kernel.Out.hasFaults() && overrunsShared(Kernel);
}

Results judgeKernel(const KernelPlan &Plan, const Question &Asked,
                    Solver &Engine) {
  Results Out(Plan.code(), &Plan.kernel(),
              Asked.Sources.empty() ? nullptr : Asked.Sources.front());

  Out.IsSupplied = Asked.Supplied;
  openSites(Plan, Out);
  uint32_t TermCount = 0;
  Out.Exhausted =
      executePresuming(Out.Traced, Plan, Asked.Launched, Engine, TermCount);
  if (Out.Exhausted)
    return Out;
  Out.TraceTerms = TermCount;
  Inquiry Kernel(Out, Asked.Search, Engine);
  answerSites(Kernel);
  if (Asked.Search) {
    search(Kernel, Asked);
  } else {
    judgeOrder(Kernel, Asked);
    if (Out.Traced->Relations.SharedBytes)
      judgeBounds(Kernel);
  }
  Out.Exhausted = Out.Traced->Pool.exhausted();
  return Out;
}

Results judgeGlobalMemory(const KernelPlan &Plan, const Question &Asked,
                          bool &NeedsValues) {
  Results Out(Plan.code(), &Plan.kernel(), Asked.Sources.front());
  Out.IsSupplied = Asked.Supplied;
  const Limit *Spent = execute(Out.Traced, Plan, Asked.Launched);
  if (!Spent) {
    TimeTraceScope Timer("Global races");
    NeedsValues = judgeGlobalRaces(Out);
    Spent = Out.Traced->Pool.exhausted();
  }
  if (!Spent)
    return Out;
  Results Open(Plan.code(), &Plan.kernel(), Asked.Sources.front());
  Open.doubt(Property::GlobalRaceFreedom, nullptr, Doubt::outOf(*Spent));
  return Open;
}

ArrayFit fitOfArrays(const KernelPlan &Plan, const LaunchConfig &Launched) {
  std::unique_ptr<Trace> Traced;
  return execute(Traced, Plan, Launched) ? ArrayFit() : fitOfArrays(*Traced);
}

bool mayReachOtherObject(const Results &Judged) {
  return any_of(Judged.refuted<OutOfBounds>(), [&](const OutOfBounds &Fault) {
    return Fault.Offset < 0 || Fault.Access->kind() != Prim::Read ||
           Judged.Traced->Objects[Fault.Object].Size != 0;
  });
}

Results judgeCode(const KernelPlan &Plan) {
  Results Out(Plan.code(), &Plan.kernel());
  judgeWarpIds(Plan, Out);
  for (const Instruction *I : Plan.primitives())
    if (Plan.code().primitiveOf(*I)->Kind == Prim::NotInlined)
      Out.doubt(Property::Search, I, {Doubt::NotInlined});
  return Out;
}

Results judgeLaunch(const DeviceCode &Code, const Function &Kernel,
                    const Launch &Source) {
  Results Out(Code, &Kernel, &Source);
  judgeBlockLimits(Out);
  judgeClusterShape(Out);
  judgeSharedSize(Out);
  return Out;
}

Results judgeCalls(const DeviceCode &Code, const CallEffects &Calls,
                   Scope Narrowest) {
  Results Out(Code, nullptr);
  judgeHiddenSyncs(Calls, Narrowest, Out);
  return Out;
}

} // namespace cohort
