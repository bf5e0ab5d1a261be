// Gathers what the analyses of one kernel say, at all its launches. The
// kernel's findings, verdicts and gaps are all taken from here.

#ifndef COHORT_CHECKS_ENGINE_LEDGER_H
#define COHORT_CHECKS_ENGINE_LEDGER_H

#include "checks/model/FileFacts.h"
#include "checks/rules/Rules.h"
#include "llvm/ADT/StringSet.h"

namespace cohort {

class Ledger {
public:
  Ledger(KernelReport &Out, const ByGuarantee<bool> &Asked)
      : Out(Out), Asked(Asked) {}

  void addFindings(std::vector<Reported> Found);
  void addGaps(const Results &Judged);
  /// The verdicts of a proof. A site that one of \p Faults refutes is refuted.
  void addVerdicts(const Results &Proof, llvm::ArrayRef<Reported> Faults);
  /// The properties that were asked for, and may still be proved.
  ByGuarantee<bool> undecided() const;
  /// All findings and gaps, for results that have no sites.
  void add(const Results &Judged);
  /// No verdict of a kernel stands if one of its analyses was cut short.
  void abandon(const Results &Unanswered);
  /// Keeps one verdict for each site and each gap once, and gives the kernel
  /// its own verdicts.
  void close();

private:
  KernelReport &Out;
  ByGuarantee<bool> Asked;
  /// The first reason why each of races and deadlocks is not proved.
  ByGuarantee<std::optional<std::pair<Finding, Gap>>> Doubts;
  llvm::StringSet<> Keys;
  /// An access out of bounds may touch what the proof of races took to be
  /// apart.
  bool LeavesObject = false;
  /// Verdicts that count only for a site that no launch reaches.
  std::vector<SiteVerdict> Unreached;
};

/// Makes its verdicts for races and deadlocks unknown, where they are proved.
void withdrawVerdicts(KernelReport &Kernel, GapReason Reason,
                      const llvm::Twine &Why);

/// Keeps one verdict for each place, the worst, in source order.
void mergeSites(std::vector<SiteVerdict> &Sites);
void mergeGaps(std::vector<Gap> &Gaps);

} // namespace cohort

#endif
