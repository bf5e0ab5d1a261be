// Computes terms for one choice of the kernel's inputs.
#ifndef COHORT_CHECKS_DEVICE_SOLVE_EVALUATOR_H
#define COHORT_CHECKS_DEVICE_SOLVE_EVALUATOR_H

#include "checks/device/term/ThreadMemo.h"
#include "checks/device/trace/Trace.h"

namespace cohort {

/// A thread's linear index, plus MaxBlockThreads for one of a second block.
using Actor = unsigned;
inline unsigned threadOf(Actor Who) { return Who % MaxBlockThreads; }

/// A value for every input. Those that are not listed have a default.
struct Inputs {
  /// Arguments are small, so that loops end soon, or else so large that threads
  /// pass bounds checks and strided rows do not overlap.
  bool Small = false;
  /// Summarised loops show their last iteration, or else their first.
  bool LastIterations = true;
  /// The narrowest group that holds both blocks.
  Scope Together = Scope::Grid;
  /// By input or unmodelled condition, and the first actor that shares it.
  llvm::DenseMap<std::pair<TermRef, Actor>, int64_t> Chosen;
  std::map<int64_t, int64_t> Memory;

  bool isDefault() const { return !Small && Chosen.empty() && Memory.empty(); }
};

struct Outcome {
  enum State : uint8_t { Known, Unknown, Undefined };
  State Is = Unknown;
  /// Where it is Undefined: the thread that first got it, the event at which it
  /// did, and in Number the thread or address that it came from.
  uint16_t Reader = 0;
  uint32_t Event = 0;
  int64_t Number = 0;

  static Outcome of(int64_t Number) { return {Known, 0, 0, Number}; }
  bool known() const { return Is == Known; }
  bool is(int64_t Wanted) const { return known() && Number == Wanted; }
};

/// The threads in which a truth value holds, and those in which it may too.
struct Reach {
  ThreadSet Sure;
  ThreadSet Possible;
};

/// Whether, once it is false for some iteration, it is false for all later
/// ones. That holds for a conjunction of comparisons between sums, the usual
/// loop test.
bool isMonotonic(const Terms &Pool, TermRef Continues, TermRef Counter);

class Evaluator {
public:
  /// With \p Guessing, a function that is not modelled gets an arbitrary value
  /// that differs wherever its operands do.
  Evaluator(const Trace &Traced, const Inputs &Given, bool Guessing = false)
      : Traced(Traced), Given(Given), Guessing(Guessing) {}

  const Trace &trace() const { return Traced; }
  const Inputs &inputs() const { return Given; }

  /// The terms that it has computed so far.
  uint64_t spent() const { return Limits.Device.RunWork.Value - Fuel; }
  /// From then on, all values are Unknown.
  bool isExhausted() const { return Fuel <= 0; }

  Outcome value(TermRef T, Actor Who);
  /// For the first block.
  Reach reach(TermRef Truth);
  /// The first actor that is sure to share the value with \p Who.
  Actor leader(TermRef T, Actor Who) const;

  /// Whether it comes from shared memory that no thread wrote.
  bool isUnwritten(Outcome Value) const {
    return Value.Is == Outcome::Undefined &&
           Traced.Events[Value.Event].as<AccessEvent>();
  }
  /// The store that a shared load reads, as its value and thread.
  std::optional<std::pair<TermRef, Actor>> sourceOf(TermRef Load, Actor Who);
  /// Nothing if it cannot be told when the loop ends.
  std::optional<int64_t> lastIteration(int Loop);

private:
  /// Where one event's threads write.
  struct Writes {
    /// By address. ThreadSet::None stands for a thread that only may write.
    std::vector<std::pair<int64_t, unsigned>> Places;
    llvm::SmallVector<uint64_t, 1> DoubtfulObjects;
    bool Anywhere = false;
  };
  struct Found {
    Outcome::State Is = Outcome::Unknown;
    TermRef Value = nullptr;
    Actor Writer = 0;
    /// By atomics, since that store.
    uint64_t Added = 0;
  };

  Outcome compute(TermRef T, Actor Who);
  Outcome sum(TermRef T, Actor Who);
  Outcome choose(TermRef T, Actor Who);
  Outcome apply(TermRef T, Actor Who);
  Outcome input(TermRef T, Actor Who);
  Outcome shuffle(TermRef T, Actor Who);
  Outcome gather(TermRef T, Actor Who);
  Outcome load(TermRef T, Actor Who);
  Outcome stillLooping(int Loop, Actor Who);
  Outcome atIteration(int Loop, int64_t Iteration, TermRef T, Actor Who);
  int64_t defaultFor(TermRef T, uint64_t Seed) const;
  const Writes &writesOf(unsigned EventIndex, Actor Block);
  Found findStore(TermRef Load, Actor Who);

  const Trace &Traced;
  const Inputs &Given;
  bool Guessing;
  /// While one iteration of a loop is tried out: the evaluator that asks, and
  /// the loop's counter with its value.
  Evaluator *Outer = nullptr;
  std::pair<TermRef, int64_t> Trial;
  int64_t Fuel = Limits.Device.RunWork.Value;
  ThreadMemo<Outcome> Known;
  llvm::DenseMap<TermRef, Reach> Reaches;
  llvm::DenseMap<int, std::optional<int64_t>> LastIterations;
  std::map<std::pair<unsigned, Actor>, Writes> Stores;
};

} // namespace cohort

#endif
