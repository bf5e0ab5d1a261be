// The operations that the analysis knows. Intrinsics, inline PTX, annotations
// and contracts all become calls of these.
#ifndef COHORT_CHECKS_FACTS_PRIMITIVE_H
#define COHORT_CHECKS_FACTS_PRIMITIVE_H

#include "checks/facts/Scope.h"
#include <string>
#include <tuple>

namespace cohort {

/// The operands of a primitive's call. One that it does not use is poison.
enum class Slot : uint8_t {
  /// The threads in which this is false do nothing.
  When,
  Value,
  Mask,
  Index,
  Count,
  Address,
  // The extents of RequireBlock and RequireCluster.
  X = Value,
  Y = Mask,
  Z = Index,
};
constexpr unsigned SlotCount = 6;

enum class Prim : uint8_t {
  /// Of the whole block, with id Index. With a mode, it votes on Value.
  Barrier,
  /// Arrives at barrier Index for Count threads, and waits if it Orders.
  CountedBarrier,
  /// All of Group take part; below a block, that is Count threads from Index.
  /// It consumes Value, and uses the scratch memory at Address.
  Collective,
  /// These five take part with the lanes of Mask.
  WarpSync,
  /// Reads Value from the lane that Index and the clamp Count select.
  Shuffle,
  Vote,
  /// A match or redux of Value.
  Combine,
  Elect,
  /// Needs every lane of the warp, or with Group Squad, of the warpgroup.
  Matrix,
  /// These act on the mbarrier at Address. A wait's Value is a parity.
  MbarrierInit,
  MbarrierArrive,
  MbarrierWait,
  /// Orders memory between threads in a way that is not modelled.
  Handoff,
  /// A call that syncs, and recurs too deeply to follow.
  Recursion,
  /// A call that may sync, to a body that is not in sight.
  UnknownCall,

  /// These access Count bytes at Address.
  Read,
  Write,
  Atomic,
  /// Writes somewhere in the object at Address.
  Clobber,

  /// The kernel aborts unless Value holds.
  Assume,
  /// A return statement.
  Return,
  /// PTX's exit.
  Exit,
  /// With Count, a 1-D block may be smaller if it has that many threads.
  RequireBlock,
  /// The block's size is a multiple of Count.
  RequireMultiple,
  RequireCluster,
  ActiveMask,
  /// Asks how far threads agree on Value, for the editor to show.
  Probe,

  // The rest only compute a value.

  /// The special register Name.
  Register,
  /// Address in the block of rank Index.
  MapRank,
  /// Value, on which Group agrees. A tile or squad has Count threads.
  Agreed,
  /// Value, which is defined only where Mask holds, or else in the first thread
  /// of Group.
  RootOnly,
  /// Data that may be anything in each thread.
  Free,
  /// A value of which nothing is known.
  Varying,
  /// The function Name of all the operands after When.
  Pure,
};

enum class Mode : uint8_t {
  None,
  // Shuffles.
  Up,
  Down,
  Butterfly,
  Indexed,
  // Votes.
  All,
  Any,
  Same,
  Ballot,
  Population,
  // Combinations. MatchAny alone gives lanes different results.
  MatchAny,
  Reduce,
  // Arrivals at an mbarrier.
  Drop,
  // Waits on one: by default, a test that the caller may repeat.
  Blocking,
  /// The first half of a cluster's or grid's split barrier, or a hand-off that
  /// arrives at an mbarrier.
  Arrive,
};

constexpr const char *StatementName = "statement";

struct Primitive {
  Prim Kind = Prim::Varying;
  Scope Group = Scope::Thread;
  Mode How = Mode::None;
  /// What the user wrote: an opcode, a register or a function.
  std::string Name;
  /// A member that has left the kernel breaks it.
  bool NeedsValues = false;
  /// Its members' earlier memory accesses come before their later ones.
  bool Orders = false;
  /// The lanes of a warp must execute it together.
  bool Aligned = false;

  bool isSync() const { return Kind <= Prim::UnknownCall; }
  /// What it does to the order of memory accesses is not known.
  bool isObscure() const { return Kind >= Prim::Handoff && isSync(); }
  bool isPure() const { return Kind >= Prim::Register; }
  bool takesMask() const {
    return Kind >= Prim::WarpSync && Kind <= Prim::Elect;
  }
  bool isMbarrier() const {
    return Kind >= Prim::MbarrierInit && Kind <= Prim::MbarrierWait;
  }
  /// Threads arrive at it one by one, so it has roles and no group.
  bool countsThreads() const {
    return isMbarrier() || (Kind == Prim::Handoff && How == Mode::Arrive);
  }
  /// The cohort header states it, of one of its own functions.
  bool isStatement() const { return Name == StatementName; }
  bool isAccess() const { return Kind >= Prim::Read && Kind <= Prim::Clobber; }
  /// Every thread of the block waits here for the others.
  bool ordersBlock() const { return Orders && Group >= Scope::Block; }

  auto key() const {
    return std::tie(Kind, Group, How, Name, NeedsValues, Orders, Aligned);
  }
  bool operator<(const Primitive &Other) const { return key() < Other.key(); }
};

inline Primitive primitive(Prim Kind, std::string Name = "",
                           Scope Group = Scope::Thread, Mode How = Mode::None) {
  return {Kind, Group, How, std::move(Name)};
}

} // namespace cohort

#endif
