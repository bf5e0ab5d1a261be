#include "checks/engine/KernelCheck.h"
#include "checks/device/Judge.h"
#include "checks/engine/Cases.h"
#include "checks/engine/Dump.h"
#include "checks/engine/Hovers.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace cohort {

namespace {

class KernelCheck {
public:
  KernelCheck(const KernelPlan &Plan, Function &Kernel, const Options &Opts,
              Solver &Engine, Ledger &Out, uint64_t &Work)
      : Plan(Plan), Kernel(Kernel), Opts(Opts), Engine(Engine), Out(Out),
        Work(Work) {}

  void run(ArrayRef<const Launch *> Launches);

  HoverTable Probed;
  /// Why the kernel was given up on, if it was.
  StringRef Failure;

private:
  bool hasBudget() const { return Work < Limits.Device.KernelWork.Value; }
  std::optional<Results> analyse(Question Asked, bool NeedsAccesses = true);
  std::vector<Reported> search(const Case &Each, const LaunchConfig &Sample,
                               bool IsSuggested = false);
  std::vector<Reported> searchSuggested(const Case &Each);
  std::vector<Reported> searchSupplied(const Case &Each);
  std::vector<Reported> searchUnsure(ArrayRef<const Case *> Rivals);
  void giveVerdicts(const Results &Proof, ArrayRef<Reported> Faults);
  void prove(const LaunchConfig &Launched, const Case *Own,
             ArrayRef<Reported> Faults);
  void check(const Case &Each);
  void recordUnsearched(const Case &Each, Doubt Why);

  const KernelPlan &Plan;
  Function &Kernel;
  const Options &Opts;
  Solver &Engine;
  Ledger &Out;
  uint64_t &Work;
  /// A proof needs a far smaller slice of the kernel.
  std::optional<KernelPlan> ForProofs;
  std::optional<KernelPlan> ForPipeline;
};

} // namespace

std::optional<Results> KernelCheck::analyse(Question Asked,
                                            bool NeedsAccesses) {
  if (!Failure.empty())
    return std::nullopt;
  if (!NeedsAccesses && !ForProofs)
    ForProofs.emplace(Plan.code(), Kernel, Purpose::Proof);
  auto PipelinePlan = [&]() -> const KernelPlan & {
    return ForPipeline
               ? *ForPipeline
               : ForPipeline.emplace(Plan.code(), Kernel, Purpose::Pipeline);
  };
  Asked.PipelinePlan = PipelinePlan;
  Asked.Dump = Opts.Dump == "pipeline" ? &errs() : nullptr;
  Results Judged =
      judgeKernel(NeedsAccesses ? Plan : *ForProofs, Asked, Engine);
  dump(Opts, Judged);
  if (Judged.Exhausted) {
    Failure = Judged.TraceTerms
                  ? "its conditions take the analysis past its limit"
                  : "its branches and loops take the analysis past its limit";
    return std::nullopt;
  }
  Work += Judged.TraceTerms + Limits.Device.TraceOverhead;
  Out.addGaps(Judged);
  return Judged;
}

/// Drops the findings that \p Unwanted takes, and those that follow from them.
static void drop(std::vector<Reported> &Found,
                 function_ref<bool(const Finding &)> Unwanted) {
  StringSet<> Dropped;
  for (const Reported &Each : Found)
    if (Unwanted(Each.What))
      Dropped.insert(Each.What.Key);
  erase_if(Found, [&](const Reported &Each) {
    return Dropped.contains(Each.What.Key) ||
           any_of(Each.What.Causes,
                  [&](StringRef Key) { return Dropped.contains(Key); });
  });
}

std::vector<Reported> KernelCheck::search(const Case &Each,
                                          const LaunchConfig &Sample,
                                          bool IsSuggested) {
  std::optional<Results> Judged =
      analyse({Sample, Each.Sources, /*Search=*/true, Each.Shapes.Supplied});
  if (!Judged)
    return {};
  std::vector<Reported> Found = findingsOf(*Judged);
  if (IsSuggested) {
    // A larger block may write what this one leaves out.
    drop(Found, [&](const Finding &Fault) {
      return Judged->GuessOverruns || Fault.Id == Check::UninitializedShared;
    });
    return Found;
  }
  // No guess is likely to be the size that the counts are written for. And if
  // even the smallest overruns an array, every guess makes its rows overlap.
  bool IsTooWide = Judged->GuessOverruns && Sample.threads() <= 2 * WarpSize;
  if (!Each.Shapes.Supplied && !Each.Shapes.Proof.isExact())
    drop(Found, [&](const Finding &Fault) {
      return Fault.Id == Check::BarrierCount ||
             Fault.Id == Check::BarrierPhase ||
             (IsTooWide && Fault.Id == Check::MissingSync);
    });
  return Found;
}

std::vector<Reported> KernelCheck::searchSupplied(const Case &Each) {
  std::vector<Reported> Found;
  for (const LaunchConfig &Sample : Each.Shapes.Samples)
    append_range(Found, search(Each, Sample));
  return Found;
}

/// Which access of a race comes to light first depends on the shape.
static bool isSameFault(const Finding &A, const Finding &B) {
  auto Mentions = [](const Finding &Race, const SourceLoc &Access) {
    auto IsThere = [&](const SourceLoc &Loc) {
      return Loc.Line == Access.Line && Loc.File == Access.File;
    };
    return IsThere(Race.Loc) || any_of(Race.Notes, [&](const Note &Each) {
             return IsThere(Each.Loc);
           });
  };
  return A.Key == B.Key || (A.Id == Check::MissingSync && B.Id == A.Id &&
                            (Mentions(A, B.Loc) || Mentions(B, A.Loc)));
}

static bool shows(ArrayRef<Reported> Found, const Finding &Fault) {
  return any_of(Found, [&](const Reported &Each) {
    return isSameFault(Each.What, Fault);
  });
}

static void keepCommon(std::optional<std::vector<Reported>> &Common,
                       ArrayRef<Reported> New) {
  if (Common)
    drop(*Common, [&](const Finding &Old) { return !shows(New, Old); });
  else
    Common = New;
}

/// The faults that show at every shape of \p Rivals, as any may be the real
/// one.
std::vector<Reported> KernelCheck::searchUnsure(ArrayRef<const Case *> Rivals) {
  using Trial = std::pair<const Case *, const LaunchConfig *>;
  MapVector<Shape, SmallVector<Trial, 1>, std::map<Shape, unsigned>> ByShape;
  for (const Case *Each : Rivals)
    for (const LaunchConfig &Sample : Each->Shapes.Samples)
      ByShape[Sample.Block].emplace_back(Each, &Sample);
  // One thread has nobody to cooperate with, so it speaks against no fault.
  if (ByShape.size() > 1)
    ByShape.erase({1, 1, 1});
  std::optional<std::vector<Reported>> Common;
  for (ArrayRef<Trial> Trials : make_second_range(ByShape)) {
    std::vector<Reported> New;
    for (const Trial &Next : Trials)
      if (&Next == Trials.begin() || hasBudget())
        append_range(New, search(*Next.first, *Next.second));
      else
        recordUnsearched(*Next.first, Doubt::outOf(Limits.Device.KernelWork));
    keepCommon(Common, New);
    if (Common->empty())
      break;
  }
  return Common.value_or(std::vector<Reported>());
}

/// The faults that show at every guess, and then those at the likeliest shape.
std::vector<Reported> KernelCheck::searchSuggested(const Case &Each) {
  std::vector<Reported> Found = searchUnsure(&Each);
  std::optional<std::vector<Reported>> Common;
  for (const LaunchConfig &Sample : suggestedShapes(Plan, Each.Shapes))
    if (!Common || !Common->empty())
      keepCommon(Common, search(Each, Sample, /*IsSuggested=*/true));
  if (Common) {
    drop(*Common, [&](const Finding &Fault) { return shows(Found, Fault); });
    append_range(Found, *Common);
  }
  return Found;
}

void KernelCheck::giveVerdicts(const Results &Proof,
                               ArrayRef<Reported> Faults) {
  Out.addVerdicts(Proof, Faults);
  Probed.add(*Proof.Traced);
}

/// Whether a proof about shared memory may settle one of its sites.
static bool doubtsLoads(const Results &Proof) {
  return !Proof.Traced->DisturbedLoads.empty() &&
         any_of(Proof.obligations(), [](const Obligation &Each) {
           return Each.Asks == Property::Participation && Each.doubt();
         });
}

/// With \p Own, the faults that only the launch as a whole shows are reported.
void KernelCheck::prove(const LaunchConfig &Launched, const Case *Own,
                        ArrayRef<Reported> Faults) {
  Question Asked{
      Launched, Own ? ArrayRef(Own->Sources) : ArrayRef<const Launch *>(),
      /*Search=*/false, Own && Own->Shapes.Supplied, Out.undecided()};
  const Launch *Source = Launched.Source;
  bool NeedsAccesses =
      Out.undecided()[Guarantee::Races] ||
      Out.undecided()[Guarantee::Deadlocks] ||
      (Own && Source && Source->Formula && Source->Formula->IsSupplied &&
       !Source->DynamicSharedBytes);
  std::optional<Results> Proof = analyse(Asked, NeedsAccesses);
  if (Proof && !NeedsAccesses && doubtsLoads(*Proof)) {
    Proof.reset();
    if (std::optional<Results> Fuller = analyse(Asked))
      Proof.emplace(std::move(*Fuller));
  }
  if (!Proof)
    return;
  giveVerdicts(*Proof, Faults);
  std::vector<Reported> Found =
      Own ? findingsOf(*Proof) : std::vector<Reported>();
  drop(Found, [&](const Finding &Fault) { return shows(Faults, Fault); });
  Out.addFindings(std::move(Found));
}

void KernelCheck::check(const Case &Each) {
  std::vector<Reported> Faults;
  if (!Each.Shapes.Proof.isExact() || Each.Shapes.Samples.empty()) {
    Faults =
        Each.Shapes.Supplied ? searchSupplied(Each) : searchSuggested(Each);
    prove(Each.Shapes.Proof, &Each, Faults);
  } else if (std::optional<Results> Judged =
                 analyse({Each.Shapes.Proof, Each.Sources, /*Search=*/true,
                          Each.Shapes.Supplied, Out.undecided()})) {
    Faults = findingsOf(*Judged);
    giveVerdicts(*Judged, Faults);
  }
  if (Failure.empty())
    Out.addFindings(std::move(Faults));
}

void KernelCheck::recordUnsearched(const Case &Each, Doubt Why) {
  for (const Launch *Source : Each.Sources) {
    Results Open(Plan.code(), &Kernel, Source);
    bool IsKernel = Kernel.getCallingConv() == CallingConv::PTX_Kernel;
    Open.doubt(Property::Search, nullptr,
               Source || Why.Spent
                   ? Why
                   : Doubt{IsKernel ? Doubt::NoLaunch : Doubt::NoCaller});
    Out.addGaps(Open);
  }
}

void KernelCheck::run(ArrayRef<const Launch *> Launches) {
  Out.add(judgeCode(Plan));
  std::vector<Case> Cases = casesOf(Plan, Launches);
  SmallVector<const Case *> Likeliest = likeliestOf(Cases);
  std::vector<Reported> Faults = searchUnsure(Likeliest);
  StringSet<> Shapes, Generalised;
  for (const Case &Each : Cases) {
    if (!Each.Shapes.Supplied || !Each.Sources.front())
      recordUnsearched(Each, {Each.Shapes.Doubtful ? Doubt::DoubtfulBlock
                                                   : Doubt::UnknownBlock});
    std::string Key = Each.shapeKey();
    if (Shapes.insert(Key).second || hasBudget()) {
      if (Likeliest.empty() && !Each.Shapes.Doubtful)
        check(Each);
      else
        prove(Each.Shapes.Proof, nullptr, Faults);
      continue;
    }
    recordUnsearched(Each, Doubt::outOf(Limits.Device.KernelWork));
    if (Generalised.insert(Key).second) {
      // One proof for any grid and arguments covers the rest of this shape.
      LaunchConfig Any = Each.Shapes.Proof;
      Any.Source = nullptr;
      prove(Any, nullptr, Faults);
    }
  }
  if (Failure.empty())
    Out.addFindings(std::move(Faults));
}

Error checkKernel(const DeviceCode &Code, Function &Kernel,
                  ArrayRef<const Launch *> Launches, const Options &Opts,
                  Solver &Engine, Ledger &Out, uint64_t &Work,
                  std::vector<Note> &Hovers) {
  Engine.Left = {};
  KernelPlan Plan(Code, Kernel, Purpose::Search);
  KernelCheck Check(Plan, Kernel, Opts, Engine, Out, Work);
  Check.run(Launches);
  append_range(Hovers, Check.Probed.take());
  if (Check.Failure.empty())
    return Error::success();
  Results Unanswered(Code, &Kernel);
  openSites(Plan, Unanswered);
  Out.abandon(Unanswered);
  return createStringError(Check.Failure);
}

} // namespace cohort
