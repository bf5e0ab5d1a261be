// A trace, read as a program that warps can run: its events are the steps, and
// each paced loop is run from the recurrences of its variables.

#ifndef COHORT_CHECKS_DEVICE_PIPELINE_PROGRAM_H
#define COHORT_CHECKS_DEVICE_PIPELINE_PROGRAM_H

#include "checks/device/trace/Trace.h"
#include "llvm/ADT/SmallBitVector.h"
#include <memory>

namespace cohort::pipeline {

/// A value that a running warp holds.
struct Symbol {
  enum Kind : uint8_t {
    Counter,
    Variable,
    /// See Event::result.
    Result
  };
  Kind Is = Counter;
  TermRef Leaf = nullptr;
  /// The paced loop that it belongs to, or is in.
  int Loop = NoLoop;
  /// For a variable: its value in the first iteration, and in the next.
  TermRef First = nullptr;
  TermRef Next = nullptr;
  /// It follows from the counter, and so need not be held.
  bool IsDerived = false;
  /// Each iteration adds to it, so it need never repeat.
  bool Accumulates = false;
  /// The program uses its remainder by this, so a lap is a multiple of it.
  int64_t Period = 1;
  /// It is live after the first of these steps, up to the second.
  unsigned Defined = 0;
  unsigned LastUse = 0;

  bool isLiveAt(unsigned Step) const {
    return Defined < Step && Step <= LastUse;
  }
};

struct Step {
  enum Kind : uint8_t {
    Act,
    /// A collective uses its scratch memory, before or after its barrier.
    UseScratch,
    Enter,
    Repeat
  };
  Kind Is = Act;
  const Event *Source = nullptr;
  /// The threads that take the step, enter the loop, or go round again.
  TermRef Guard = nullptr;
  /// The innermost paced loop.
  int Loop = NoLoop;
  /// It is in a loop that is not paced, and stands for all its iterations.
  bool IsRepeated = false;
};

struct PacedLoop {
  unsigned Enter = 0;
  unsigned Repeat = 0;
  unsigned Counter = 0;
  bool HasInner = false;
  /// No input decides how often it runs.
  bool IsBounded = false;
  /// Those of Program::TripCounts that it is tested against.
  llvm::SmallVector<TermRef, 1> Counts = {};
};

/// What the value of a term depends on, besides the kernel's inputs.
struct Support {
  llvm::SmallBitVector Symbols;
  bool Block = false;
  /// It has a choice, which facts about the inputs may settle.
  bool HasChoice = false;

  bool isPlain() const { return !Block && !HasChoice && Symbols.none(); }
};

class Program {
public:
  explicit Program(const Trace &Traced);

  const Support &supportOf(TermRef T);
  bool isPaced(int Loop) const { return Loops.count(Loop) != 0; }
  /// \p Loop, or the paced loop around it.
  int pacedAround(int Loop) const;
  /// Whether each iteration or block has a value of its own there, of which
  /// nothing is known.
  bool isTransient(TermRef T) const;
  std::optional<unsigned> symbolOf(TermRef Leaf) const {
    auto Found = SymbolIndex.find(Leaf);
    return Found == SymbolIndex.end() ? std::nullopt
                                      : std::optional(Found->second);
  }
  /// Whether these threads touch no shared memory in the loop around a step.
  bool onlySyncs(const ThreadSet &Threads, unsigned At) const;
  /// The inputs that decide which syncs these threads take part in.
  llvm::DenseSet<TermRef> inputsSteering(const ThreadSet &Threads);

  const Trace &Traced;
  std::vector<Step> Steps;
  std::vector<Symbol> Symbols;
  std::map<int, PacedLoop> Loops;
  /// The blocks to run: the cluster, or one if they never meet. 0 if the
  /// cluster is not known.
  unsigned Blocks = 1;
  bool UsesAsyncProxy = false;
  bool HasRelaxedSyncs = false;
  /// The reads of shared memory whose values steer threads.
  llvm::DenseSet<const llvm::Instruction *> SteeringReads;
  /// The inputs, or the terms of them, that loops count up to or down from.
  llvm::DenseSet<TermRef> TripCounts;
  /// The most groups that any wait leaves open.
  unsigned OpenGroups = 0;

private:
  void addSteps(int Loop, unsigned First, unsigned End, int &NextLoop);
  void addEvent(const Event &E);
  void addSymbol(const Symbol &New);
  void openLoop(int Loop);
  void classifyVariables();
  void findTripCounts();
  void findPeriods(TermRef T, int64_t Modulus,
                   llvm::DenseSet<std::pair<TermRef, int64_t>> &Seen);
  void findPassedValues();
  bool carries(TermRef T, const Symbol &Variable, unsigned Depth) const;
  bool use(TermRef T, unsigned At);
  void addCounters(int Loop, Support &To) const;
  Support findSupport(TermRef T);

  llvm::DenseMap<TermRef, unsigned> SymbolIndex;
  /// By the term's id.
  std::vector<std::unique_ptr<Support>> Supports;
};

/// The term, or for a truth value that is one condition, that condition.
inline TermRef leafOf(TermRef T) {
  return T->is(TermKind::Decision) ? T->Operands[0] : T;
}
/// The operands that decide what an event does.
llvm::SmallVector<TermRef, 5> operandsOf(const Event &E);

} // namespace cohort::pipeline

#endif
