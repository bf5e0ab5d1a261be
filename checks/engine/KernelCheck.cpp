#include "checks/engine/KernelCheck.h"
#include "checks/analysis/Settings.h"
#include "checks/engine/Hovers.h"
#include "checks/facts/Encoding.h"
#include "checks/rules/Rules.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace cohort {
namespace {

/// Launches that the analysis of the kernel cannot tell apart.
using Twins = SmallVector<const Launch *, 1>;

class KernelCheck {
public:
  KernelCheck(const KernelPlan &Plan, KernelReport &Out)
      : Plan(Plan), Out(Out) {}

  void run(ArrayRef<const Launch *> Launches);
  std::vector<Note> takeHovers() { return Probed.take(); }

private:
  FindingSink sinkFor(const Launch *Source,
                      std::optional<Shape> Block = std::nullopt,
                      bool Supplied = false) const {
    return {Plan.code(), Plan.kernel(), Source, Block, Supplied};
  }
  std::unique_ptr<KernelFacts> analyse(const Setting &Launched, bool Refute);
  std::vector<Reported> applyRules(KernelFacts &Facts, const Twins &Sources,
                                   bool Supplied);
  std::vector<Reported> findFaults(const Coverage &Shapes, const Twins &Sources,
                                   KernelFacts &Proof);
  void giveVerdicts(KernelFacts &Proof, ArrayRef<Reported> Faults);
  void check(const Twins &Sources, bool Refute);
  void keep(std::vector<Reported> Found);

  const KernelPlan &Plan;
  KernelReport &Out;
  StringSet<> Keys;
  HoverTable Probed;
  /// In terms, as a measure of time that is the same on every machine.
  uint64_t Spent = 0;
  /// Whether faults were looked for at some shape.
  bool Searched = false;
};

} // namespace

std::unique_ptr<KernelFacts> KernelCheck::analyse(const Setting &Launched,
                                                  bool Refute) {
  Expected<std::unique_ptr<Trace>> Traced = traceKernel(Plan, Launched);
  if (!Traced) {
    Out.Skipped = Note{{}, toString(Traced.takeError())};
    return nullptr;
  }
  constexpr uint64_t Overhead = 2000;
  Spent += (*Traced)->Pool.size() + Overhead;
  return std::make_unique<KernelFacts>(std::move(*Traced), Refute);
}

std::vector<Reported> KernelCheck::applyRules(KernelFacts &Facts,
                                              const Twins &Sources,
                                              bool Supplied) {
  std::vector<Reported> Found;
  auto Apply = [&](const Launch *Source, auto... Rules) {
    FindingSink Sink = sinkFor(Source, Facts.trace().Launched.Block, Supplied);
    (Rules(Facts, Sink), ...);
    append_range(Found, Sink.take());
  };
  for (const Launch *Source : Sources)
    if (Supplied)
      Apply(Source, checkBlockSize);
  // What goes wrong in a block of the wrong size is that one fault.
  if (!Found.empty())
    return Found;
  for (const Launch *Source : Sources)
    Apply(Source, checkLaunchAttribute);
  Apply(Sources.front(), checkDivergentSync, checkEarlyExit, checkWarpMask,
        checkBarrierCount, checkRootResult);
  // So are the races that follow from a broken barrier.
  if (none_of(Found, [](const Reported &Each) {
        return Each.What.Id == Check::BarrierCount;
      }))
    Apply(Sources.front(), checkMissingSync);
  return Found;
}

std::vector<Reported> KernelCheck::findFaults(const Coverage &Shapes,
                                              const Twins &Sources,
                                              KernelFacts &Proof) {
  std::vector<Reported> Found;
  for (const Setting &Sample : Shapes.Samples) {
    std::unique_ptr<KernelFacts> Own =
        Shapes.Proof.isExact() ? nullptr : analyse(Sample, true);
    if (Out.Skipped)
      break;
    std::vector<Reported> New =
        applyRules(Own ? *Own : Proof, Sources, Shapes.Supplied);
    if (Shapes.Supplied || &Sample == Shapes.Samples.begin()) {
      append_range(Found, New);
    } else {
      erase_if(Found, [&](const Reported &Old) {
        return none_of(New, [&](const Reported &Each) {
          return Each.What.Key == Old.What.Key;
        });
      });
    }
    // No guess is likely to be the size that the counts are written for.
    if (!Shapes.Supplied && !Shapes.Proof.isExact())
      erase_if(Found, [](const Reported &Each) {
        return Each.What.Id == Check::BarrierCount;
      });
    if (!Shapes.Supplied && Found.empty())
      break;
  }
  return Found;
}

static std::string reachOf(const Trace &Code, const SyncSite &Site) {
  const Event &E = Code.Events[Site.Event];
  const ThreadSet &Able = *E.Guard->Members;
  std::string Who = !Code.Launched.isExact() ? "the members of each group"
                    : Able == Code.Pool.everyone()
                        ? "all " + std::to_string(Able.size()) + " threads"
                        : Able.describe();
  return Who + (Site.Who.MayLoseMembers
                    ? " reach it together, but for those that have left"
                : E.What->Group < Scope::Block ? " reach it, in whole groups"
                                               : " reach it together");
}

void KernelCheck::giveVerdicts(KernelFacts &Proof, ArrayRef<Reported> Faults) {
  const DeviceCode &Code = Plan.code();
  FindingSink Sink = sinkFor(nullptr);
  for (const SyncSite &Site : Proof.syncSites()) {
    const Event &E = Proof.event(Site.Event);
    SiteVerdict New{Code.placeOf(*E.At).Loc, E.What->Group, Verdict::Proved,
                    ""};
    const Reported *Fault = find_if(Faults, [&](const Reported &Each) {
      return is_contained(Each.Refutes, E.At);
    });
    if (Fault != Faults.end()) {
      New.Result = Verdict::Refuted;
      New.Detail = Fault->What.Message;
    } else if (Site.Who.Proved &&
               !(E.kind() == Prim::Shuffle && Site.Who.MayLoseMembers)) {
      New.Detail = reachOf(Proof.trace(), Site);
    } else {
      New.Result = Verdict::Unknown;
      New.Detail = reportUnproved(Proof, Site, Sink);
    }
    if (New.Loc)
      Out.Sites.push_back(std::move(New));
  }
  keep(Sink.take());
}

void KernelCheck::keep(std::vector<Reported> Found) {
  for (Reported &Each : Found) {
    // NOLINT at one call chain leaves the others.
    std::string Key = Each.What.Key + encode(Each.What.Calls);
    if (Keys.insert(Key).second)
      Out.Findings.push_back(std::move(Each.What));
  }
}

void KernelCheck::check(const Twins &Sources, bool Refute) {
  std::optional<Coverage> Shapes = coverageOf(Plan, Sources.front());
  if (!Shapes)
    return;
  if (!Refute)
    Shapes->Samples.clear();
  std::unique_ptr<KernelFacts> Proof = analyse(
      Shapes->Proof, Shapes->Proof.isExact() && !Shapes->Samples.empty());
  if (!Proof)
    return;
  Searched |= !Shapes->Samples.empty();
  std::vector<Reported> Faults = findFaults(*Shapes, Sources, *Proof);
  giveVerdicts(*Proof, Faults);
  Probed.add(Proof->trace());
  if (Proof->trace().Pool.exhausted())
    Out.Skipped = Note{{}, "its conditions take the analysis past its limit"};
  else
    keep(std::move(Faults));
}

/// With \p Exactly false, all that differs besides the block is dropped.
static std::string signatureOf(const Launch *Source, bool Exactly) {
  if (!Source)
    return "";
  std::string Result = encode(Source->Block) + encode(Source->Clustered) +
                       encode(Source->Cluster);
  return Exactly ? Result + encode(Source->Grid) + encode(Source->Arguments) +
                       encode(Source->DynamicSharedBytes)
                 : Result;
}

void KernelCheck::run(ArrayRef<const Launch *> Launches) {
  FindingSink Sink = sinkFor(nullptr);
  checkWarpId(Plan, Sink);
  keep(Sink.take());
  MapVector<std::string, Twins, StringMap<unsigned>> Distinct;
  for (const Launch *Source : Launches)
    Distinct[signatureOf(Source, true)].push_back(Source);
  // Past this, a shape that was seen is only proved, for any grid and
  // arguments.
  constexpr uint64_t Budget = 150'000;
  StringSet<> Shapes, Generalised;
  for (const Twins &Sources : make_second_range(Distinct)) {
    std::string Key = signatureOf(Sources.front(), false);
    if (Out.Skipped)
      return;
    if (Shapes.insert(Key).second || Spent < Budget) {
      check(Sources, true);
    } else if (Generalised.insert(Key).second) {
      Launch Any = *Sources.front();
      Any.Grid = {};
      Any.Arguments.clear();
      Any.DynamicSharedBytes.reset();
      check({&Any}, false);
    }
  }
  // With no launch that is sure to run, the kernel is judged by itself. What
  // was proved for the launches stands.
  if (Searched || Out.Skipped)
    return;
  size_t Judged = Out.Sites.size();
  // The guards on a doubtful launch's arguments still rule witnesses out.
  Launch Loose;
  Loose.Cooperative = Loose.Clustered = Answer::Unknown;
  if (Judged != 0 && Launches.front()) {
    Loose.Grid = Launches.front()->Grid;
    Loose.Arguments = Launches.front()->Arguments;
  }
  check({Judged != 0 ? &Loose : nullptr}, true);
  if (Judged != 0)
    Out.Sites.erase(std::remove_if(Out.Sites.begin() + Judged, Out.Sites.end(),
                                   [](const SiteVerdict &Site) {
                                     return Site.Result != Verdict::Refuted;
                                   }),
                    Out.Sites.end());
}

/// A sync that no thread can reach never parts a group.
static void addUnreachedSites(const KernelPlan &Plan,
                              std::vector<SiteVerdict> &Sites) {
  const DeviceCode &Code = Plan.code();
  for (const Instruction *I : Plan.primitives()) {
    Event Unreached;
    Unreached.What = Code.primitiveOf(*I);
    if (!isSite(Unreached) ||
        (Unreached.What->Name != "statement" && Code.isTrusted(*I)))
      continue;
    if (SourceLoc Loc = Code.placeOf(*I).Loc)
      Sites.push_back({Loc, Unreached.What->Group, Verdict::Proved,
                       "no thread reaches it"});
  }
}

void mergeSites(std::vector<SiteVerdict> &Sites) {
  stable_sort(Sites, [](const SiteVerdict &A, const SiteVerdict &B) {
    return std::tie(A.Loc, B.Result) < std::tie(B.Loc, A.Result);
  });
  Sites.erase(
      unique(Sites, [](const SiteVerdict &A,
                       const SiteVerdict &B) { return A.Loc == B.Loc; }),
      Sites.end());
}

void checkKernel(const KernelPlan &Plan, ArrayRef<const Launch *> Launches,
                 KernelReport &Out, std::vector<Note> &Hovers) {
  KernelCheck Check(Plan, Out);
  Check.run(Launches);
  append_range(Hovers, Check.takeHovers());
  if (Out.Skipped)
    Out.Sites.clear();
  size_t Judged = Out.Sites.size();
  addUnreachedSites(Plan, Out.Sites);
  for (SiteVerdict &Site :
       drop_begin(Out.Sites, Out.Skipped ? Judged : Out.Sites.size()))
    Site = {Site.Loc, Site.Group, Verdict::Unknown,
            "its kernel was not analysed"};
  mergeSites(Out.Sites);
}

void checkLaunches(const DeviceCode &Code, const Function &Kernel,
                   ArrayRef<const Launch *> Launches, KernelReport &Out) {
  for (const Launch *Source : Launches) {
    if (!Source)
      continue;
    FindingSink Sink(Code, Kernel, Source, std::nullopt, true);
    checkBlockLimits(Kernel, Sink);
    checkClusterShape(*Code.infoOf(Kernel), Sink);
    for (Reported &Each : Sink.take())
      Out.Findings.push_back(std::move(Each.What));
  }
}

} // namespace cohort
