// Truth values, as reduced ordered decision diagrams with sets of threads for
// leaves. The form is canonical, so threads that part at a branch and meet
// again have the very guard that they had before it. Newer atoms are nearer the
// root, which makes the usual steps, into a branch and out of it, take constant
// time.

#ifndef COHORT_CHECKS_DEVICE_TERM_DECISIONDIAGRAMS_H
#define COHORT_CHECKS_DEVICE_TERM_DECISIONDIAGRAMS_H

#include "checks/device/term/TermStore.h"
#include "checks/domain/Budget.h"

namespace cohort {

class DecisionDiagrams : public TermStore {
public:
  using TermStore::TermStore;

  /// The limit that the terms have outgrown, if any. From then on they are
  /// wrong, and all that came of them has to be dropped.
  const Limit *exhausted() const;

  TermRef ifThenElse(TermRef If, TermRef Then, TermRef Else);
  TermRef both(TermRef A, TermRef B) { return ifThenElse(A, B, False); }
  TermRef either(TermRef A, TermRef B) { return ifThenElse(A, True, B); }
  TermRef negate(TermRef A) { return ifThenElse(A, False, True); }
  TermRef without(TermRef A, TermRef B) { return ifThenElse(B, False, A); }
  bool implies(TermRef A, TermRef B) { return A == B || never(without(A, B)); }
  /// A simple truth value that equals \p A wherever \p Care holds.
  TermRef given(TermRef A, TermRef Care);
  /// Holds in all of \p Group if \p A may hold in one of them. The group spans
  /// blocks if \p Reach does.
  TermRef inSomeOf(TermRef A, const ThreadSet &Group, Scope Reach);

protected:
  /// By condition and arms.
  llvm::DenseMap<std::tuple<TermRef, TermRef, TermRef>, TermRef> Choices;

private:
  llvm::DenseMap<std::pair<TermRef, TermRef>, TermRef> Givens;
};

} // namespace cohort

#endif
