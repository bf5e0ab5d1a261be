// All that a kernel's threads may do, in one list. Both arms of each branch are
// in it, and each event has a guard that tells which threads get there. A loop
// is there iteration by iteration, and then once more for all its remaining
// iterations together.
#ifndef COHORT_CHECKS_DEVICE_TRACE_TRACE_H
#define COHORT_CHECKS_DEVICE_TRACE_TRACE_H

#include "checks/device/prepare/KernelPlan.h"
#include "checks/device/term/Addresses.h"
#include "checks/device/term/Terms.h"
#include "checks/device/trace/Event.h"
#include "checks/device/trace/LaunchConfig.h"

namespace cohort {

/// A variable that a summarised loop changes in a way that has no formula.
struct LoopVariable {
  /// The Unknown that Head is made of.
  TermRef Havocked = nullptr;
  /// Its value in the first of these iterations, in this one and in the next.
  TermRef First = nullptr;
  TermRef Head = nullptr;
  TermRef Next = nullptr;
};

/// The remaining iterations of a loop, as one iteration with a free number.
struct SummarisedLoop {
  const llvm::Loop *Source = nullptr;
  /// The limit at which it was no longer unrolled.
  const Limit *Spent = nullptr;
  /// How many iterations come before these.
  unsigned Unrolled = 0;
  unsigned FirstEvent = 0;
  unsigned EndEvent = 0;
  /// The summarised loop that it is in.
  int Parent = NoLoop;
  /// Its own terms have the ids from that of Counter up to this.
  uint32_t EndTerm = 0;
  /// The threads that start on these iterations, and that make this one.
  TermRef Entry = nullptr;
  TermRef Head = nullptr;
  /// The iteration's number, from 0.
  TermRef Counter = nullptr;
  /// Whether a thread that makes this iteration makes the next.
  TermRef Continues = nullptr;
  /// Threads may leave the kernel from it.
  bool Returns = false;
  std::vector<LoopVariable> Variables;
};

/// What a launch's formula says, in the terms of one trace.
struct LaunchRelations {
  /// These hold in each run.
  std::vector<TermRef> Facts;
  /// The size of dynamic shared memory. Null if there is no formula.
  TermRef SharedBytes = nullptr;
  /// The kernel's inputs, each with what the host computes it from. The last
  /// three are the block's extents.
  std::vector<std::pair<TermRef, TermRef>> Definitions;
};

/// How loads from shared memory are taken, where the code alone does not tell.
struct LoadTrust {
  /// An earlier trace showed that these are not settled after all.
  llvm::DenseSet<const llvm::Instruction *> Distrusted;
  /// These are taken not to race, which then has to be proved.
  llvm::DenseSet<const llvm::Instruction *> Presumed;
  /// Execution adds to those each load that it would list as disturbed.
  bool PresumesDisturbed = false;
};

/// A condition on which threads or blocks may disagree.
struct Branch {
  const llvm::Instruction *At = nullptr;
  TermRef Guard = nullptr;
  TermRef Condition = nullptr;
  /// The number of events before it.
  unsigned Position = 0;
};

struct SharedObject {
  const llvm::GlobalVariable *Variable = nullptr;
  /// 0 for dynamic shared memory.
  uint64_t Size = 0;
  /// In the trace of a pipeline, where it starts in the block's window.
  uint64_t Offset = 0;
};

/// An inner subscript of a shared array that some threads put out of range.
struct Subscript {
  unsigned Event = 0;
  TermRef Index = nullptr;
  uint64_t Bound = 0;
};

/// One round of a barrier that roles reach at copies of their own.
struct Round {
  /// The events, in the order of the trace.
  llvm::SmallVector<unsigned, 2> Copies;
  /// The threads that reach any of them.
  TermRef Guard = nullptr;
};

/// A load from memory that the kernel writes, on whose value threads were taken
/// to agree because barriers set it apart from the writes.
struct SettledLoad {
  const Access *Load = nullptr;
  Space Kind = Space::Unknown;
  TermRef Address = nullptr;
  TermRef Guard = nullptr;
};

struct Trace {
  Trace(const KernelPlan &Plan, const LaunchConfig &Launched)
      : Plan(Plan), Launched(Launched), Pool(Launched.threads()) {}

  const KernelPlan &Plan;
  LaunchConfig Launched;
  /// Questions about a trace build terms.
  mutable Terms Pool;
  /// The work that searches for inputs have done on it.
  mutable uint64_t Searched = 0;
  std::vector<Event> Events;
  std::vector<SummarisedLoop> Loops;
  std::vector<Branch> Branches;
  std::vector<Subscript> Subscripts;
  /// In the order of their addresses.
  std::vector<SharedObject> Objects;
  /// Each instruction's term at its last visit.
  llvm::DenseMap<const llvm::Value *, TermRef> Values;
  /// The events that may write shared memory.
  std::vector<unsigned> SharedWrites;
  /// Event::sharedObject of each.
  std::vector<std::optional<uint64_t>> WrittenObjects;
  /// The events that are assumptions.
  std::vector<unsigned> Assumptions;
  /// The integer arguments and the block's index, as the source names them.
  std::vector<std::pair<std::string, TermRef>> Named;
  /// Threads wait for each other by other means than whole-group barriers.
  bool UsesPointToPointSync = false;
  /// The grid is one block.
  bool SingleBlock = false;
  /// Primitives that have no event, although no condition was seen to keep all
  /// threads from them.
  llvm::DenseSet<const llvm::Instruction *> Lost;

  /// Only those with several copies.
  std::vector<Round> Rounds;
  /// By event.
  llvm::DenseMap<unsigned, unsigned> RoundIndex;
  std::vector<SettledLoad> SettledLoads;
  LoadTrust Trust;
  /// Plain loads from shared memory that steer threads, and on which those were
  /// not taken to agree because a write may disturb them.
  llvm::DenseSet<const llvm::Instruction *> DisturbedLoads;
  /// An access that has no event, although it may be to shared memory.
  const llvm::Instruction *Unplaced = nullptr;
  /// Values that threads may be known to differ in, with the atomic or the
  /// DistinctEvent that hands each out.
  llvm::DenseMap<TermRef, unsigned> Tickets;
  /// For the Unknowns that a paced loop leaves: what they are in its last
  /// iteration.
  llvm::DenseMap<TermRef, TermRef> AtExit;
  /// The block's place in its cluster, where that is an Input.
  std::array<TermRef, 3> PlaceInCluster{};
  /// Holds in the threads that the block has.
  TermRef InBlock = nullptr;
  LaunchRelations Relations;

  /// Null if no other role has a copy of it.
  const Round *roundOf(const Event &E) const {
    auto Found = RoundIndex.find(indexOf(E));
    return Found == RoundIndex.end() ? nullptr : &Rounds[Found->second];
  }
  /// The threads that reach it, or another role's copy of it.
  TermRef guardOfRound(const Event &E) const {
    return roundOf(E) ? roundOf(E)->Guard : E.Guard;
  }
  /// The start of the outermost summarised loop around it, as it comes before
  /// all
  /// of the next iteration. With no such loop, its own index.
  unsigned earliestIndexOf(const Event &E) const;
  /// The innermost summarised loop whose iterations may differ in \p T.
  int loopOf(TermRef T) const;
  /// Whether \p Inner is \p Outer or within it. All are within NoLoop.
  bool encloses(int Outer, int Inner) const;
  const DeviceCode &code() const { return Plan.code(); }
  unsigned indexOf(const Event &E) const {
    assert(&E >= Events.data() && &E < Events.data() + Events.size() &&
           "the event is of another trace");
    return &E - Events.data();
  }
  /// One line for each event, for --dump.
  void print(llvm::raw_ostream &Out) const;
};

/// The variable's own name.
std::string nameOf(const SharedObject &Object);

} // namespace cohort

#endif
