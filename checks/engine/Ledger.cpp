#include "checks/engine/Ledger.h"
#include "checks/device/Judge.h"
#include "checks/model/Encoding.h"

using namespace llvm;

namespace cohort {

void Ledger::addFindings(std::vector<Reported> Found) {
  for (Reported &Each : Found) {
    // NOLINT at one call chain leaves the others.
    const Finding &New = Each.What;
    if (Keys.insert(New.Key + encode(New.Calls) + encode(New.Causes)).second)
      Out.Findings.push_back(std::move(Each.What));
  }
}

void Ledger::addGaps(const Results &Judged) {
  append_range(Out.Gaps, gapsOf(Judged));
  LeavesObject |= mayReachOtherObject(Judged);
  for (const Obligation &Each : Judged.obligations())
    Out.LacksEarlierKernel |=
        Each.doubt() && Each.doubt()->Is == Doubt::EarlierKernelUnknown;
}

void Ledger::add(const Results &Judged) {
  addFindings(findingsOf(Judged));
  addGaps(Judged);
}

void Ledger::addVerdicts(const Results &Proof, ArrayRef<Reported> Faults) {
  Out.UsesSharedMemory |= !Proof.Traced->Objects.empty();
  for (Guarantee Each : drop_begin(AllGuarantees))
    if (Asked[Each] && !Doubts[Each])
      Doubts[Each] = doubtOf(Proof, Each);
  for (WordedSite &Site : sitesOf(Proof)) {
    const Reported *Fault = find_if(Faults, [&](const Reported &Each) {
      return is_contained(Each.Refutes, Site.At);
    });
    if (Fault != Faults.end() && Site.IsReached) {
      Site.Verdict.Result = Verdict::Refuted;
      Site.Verdict.Detail = Fault->What.Message;
    } else if (Site.Unproved) {
      addFindings({{std::move(*Site.Unproved), nullptr, {}}});
      Out.Gaps.push_back(std::move(*Site.NotJudged));
    }
    (Site.IsReached ? Out.Sites : Unreached).push_back(std::move(Site.Verdict));
  }
}

ByGuarantee<bool> Ledger::undecided() const {
  ByGuarantee<bool> Open = Asked;
  for (Guarantee Each : AllGuarantees)
    Open[Each] &= !Doubts[Each];
  return Open;
}

void Ledger::abandon(const Results &Unanswered) {
  Unreached.clear();
  Out.Sites.clear();
  for (WordedSite &Site : sitesOf(Unanswered))
    Out.Sites.emplace_back(std::move(Site.Verdict)).Detail =
        "its kernel was not analysed";
}

static void addDoubt(KernelReport &Kernel, std::pair<Finding, Gap> Unknown) {
  Kernel.Verdicts[Unknown.first.About] = Verdict::Unknown;
  if (!Kernel.IsKernel)
    return;
  Kernel.Findings.push_back(std::move(Unknown.first));
  Kernel.Gaps.push_back(std::move(Unknown.second));
}

void withdrawVerdicts(KernelReport &Kernel, GapReason Reason,
                      const Twine &Why) {
  for (Guarantee Each : drop_begin(AllGuarantees))
    if (Kernel.Verdicts[Each] == Verdict::Proved)
      addDoubt(Kernel, doubtOf(Kernel.Name, Kernel.Loc, Each, Reason, Why));
}

void Ledger::close() {
  append_range(Out.Sites, std::exchange(Unreached, {}));
  mergeSites(Out.Sites);
  Verdict &Together = Out.Verdicts[Guarantee::Participation];
  Together = Out.Skipped ? Verdict::Unknown : Verdict::Proved;
  for (const SiteVerdict &Site : Out.Sites)
    Together = std::max(Together, Site.Result);
  auto Has = [&](Check Id) {
    return any_of(Out.Findings,
                  [&](const Finding &Each) { return Each.Id == Id; });
  };
  // A proof of races takes each access to be within its object.
  if (!Doubts[Guarantee::Races] && LeavesObject &&
      (Has(Check::SharedBounds) || Has(Check::BlockSize)))
    Doubts[Guarantee::Races] =
        doubtOf(Out.Name, Out.Loc, Guarantee::Races, GapReason::Unmodelled,
                "it goes out of bounds");
  // To advise an annotation there would be to assume the fault away.
  if (Doubts[Guarantee::Races] &&
      (Has(Check::BarrierCount) || Has(Check::BarrierPhase)))
    Doubts[Guarantee::Races] =
        doubtOf(Out.Name, Out.Loc, Guarantee::Races, GapReason::Unmodelled,
                "one of its barriers goes wrong");
  for (auto [Each, IsRefuted] :
       {std::pair(Guarantee::Races,
                  Has(Check::MissingSync) || Has(Check::AsyncCopy)),
        std::pair(Guarantee::Deadlocks,
                  Has(Check::BarrierCount) || Has(Check::BarrierPhase))})
    if (!Asked[Each] || IsRefuted)
      Out.Verdicts[Each] = Asked[Each] ? Verdict::Refuted : Verdict::Unknown;
    else if (Doubts[Each])
      addDoubt(Out, *Doubts[Each]);
  if (Out.Skipped)
    withdrawVerdicts(Out, GapReason::Budget, "it was not analysed");
  mergeGaps(Out.Gaps);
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

void mergeGaps(std::vector<Gap> &Gaps) {
  sort(Gaps);
  Gaps.erase(unique(Gaps), Gaps.end());
}

} // namespace cohort
