// A term is the value that each thread computes at one point of a kernel, as a
// function of the thread and of the kernel's inputs.
#ifndef COHORT_CHECKS_DEVICE_TERM_TERM_H
#define COHORT_CHECKS_DEVICE_TERM_TERM_H

#include "checks/device/term/Partitions.h"
#include "checks/domain/InternTable.h"
#include "checks/domain/Operation.h"
#include "checks/model/Primitive.h"
#include "llvm/ADT/ArrayRef.h"

namespace cohort {

struct Term;
/// Terms are interned: equal pointers are equal values.
using TermRef = const Term *;

constexpr int NoEvent = -1;
constexpr int NoLoop = -1;

enum class TermKind : uint8_t {
  /// Number + Offsets[thread] + the sum of Factors[i] * Operands[i]. With no
  /// operands it is "fixed": a constant, or a table with an entry per thread.
  Linear,
  /// Free to take any value in its range. See Origin.
  Input,
  /// Not modelled, beyond its uniformity and its range.
  Unknown,
  /// Op on Operands.
  Apply,
  /// Operands[0] ? Operands[1] : Operands[2].
  Select,
  /// A truth value that holds in just the threads of Members.
  Threads,
  /// A truth value, as a node of an ordered decision diagram whose leaves are
  /// Threads: if the atom Operands[0] holds, Operands[1], else Operands[2].
  Decision,
  /// From the address Operands[0].
  Load,
  /// Operands[0] in the thread Operands[1], which must be one where Operands[2]
  /// holds. It has no Event if that is sure to be so.
  Shuffle,
  /// How of Operands[0], over the threads where Operands[1] holds, within the
  /// lanes of the mask Operands[2], or the block if there is none.
  Gather,
  /// Operands[0], which a contract says is the same in each tile of TileSize
  /// threads, as far as TileReach.
  AssumedUniform,
  /// Operands[0], defined only where Operands[1] holds.
  RootOnly,
  /// The parts of a struct or a vector.
  Tuple,
};

/// What an Input, an Unknown, a Load or a Gather stands for.
enum class Origin : uint8_t {
  None,
  Integer,
  Real,
  Pointer,
  /// Below Operands[0].
  BlockIndex,
  GridSize,
  /// These two belong to the summarised Loop.
  Iteration,
  StillLooping,
  /// What a summarised loop carries or leaves.
  LoopValue,
  SharedMemory,
  ActiveMask,
  Elect,
};

/// What a term depends on. A term has the traits of all its operands.
enum Trait : uint16_t {
  Unmodelled = 1 << 0,
  /// A free input on which the block agrees: an argument, or a load of one.
  Parameter = 1 << 1,
  /// A free input that differs between threads.
  Data = 1 << 2,
  BlockPosition = 1 << 3,
  LoopCount = 1 << 4,
  MayBeUndefined = 1 << 5,
  FromActiveMask = 1 << 6,
  // These say where an address may point. Loads and comparisons drop them.
  SharedAddress = 1 << 7,
  LocalAddress = 1 << 8,
  RemoteAddress = 1 << 9,
  /// It grows with a grid or an iteration count that has no known bound.
  OpenEnded = 1 << 10,
  AnyAddress = SharedAddress | LocalAddress | RemoteAddress,
  AnyInput = Unmodelled | Parameter | Data,
};

/// A number for each thread. That of thread 0 is 0.
struct Table {
  std::vector<int64_t> Entries;
  int64_t Min = 0;
  int64_t Max = 0;
  uint64_t Divisor = 0;
  mutable const Partition *Classes = nullptr;
};

/// A term of width 1 is always Threads or a Decision, except as an atom. One of
/// width 0 is bytes that have no number, such as a copied struct.
struct Term {
  TermKind Kind = TermKind::Linear;
  uint8_t Bits = 0;
  Operation Op = Operation::Opaque;
  Origin From = Origin::None;
  Mode How = Mode::None;
  Scope TileReach = Scope::Block;
  uint16_t TileSize = 0;
  /// The program computes this Linear in signed arithmetic, so it does not wrap
  /// around even if its range would let it.
  bool NoSignedWrap = false;
  /// The event of the trace that gives a shared Load, a Shuffle, a Gather or a
  /// RootOnly.
  int32_t Event = NoEvent;
  int32_t Loop = NoLoop;
  /// Tells apart terms with equal operands: an opaque Apply's function, or one
  /// visit of an instruction that may give another value at the next.
  int64_t Identity = 0;
  /// A Linear's constant.
  int64_t Number = 0;
  const Table *Offsets = nullptr;
  llvm::ArrayRef<TermRef> Operands;
  llvm::ArrayRef<int64_t> Factors;

  // The rest follows from the above, except for an Input or an Unknown.

  /// Later terms have larger ids.
  uint32_t Id = 0;
  /// The largest id of the terms in it that may differ at the next visit of
  /// their instruction. A term is invariant in a loop if this is older.
  uint32_t Newest = 0;
  uint16_t Depth = 0;
  uint16_t Traits = 0;
  /// A Linear's sum can be taken as it stands, with no wrapping around.
  bool Exact = true;
  int64_t Min = INT64_MIN;
  int64_t Max = INT64_MAX;
  /// For a truth value, the threads in which it may hold.
  const ThreadSet *Members = nullptr;
  mutable Uniformity Uniform;
  /// The terms whose newest operand this is.
  mutable InternTable<Term> Users;

  bool is(TermKind K) const { return Kind == K; }
  bool has(unsigned Wanted) const { return (Traits & Wanted) != 0; }
  bool isFixed() const {
    return is(TermKind::Threads) || (is(TermKind::Linear) && Operands.empty());
  }
  bool isConstant() const {
    return is(TermKind::Linear) && Operands.empty() && !Offsets;
  }
  /// The value of a fixed term, or the fixed part of a Linear.
  int64_t at(unsigned Thread) const {
    if (is(TermKind::Threads))
      return Members->contains(Thread);
    if (!is(TermKind::Linear))
      return 0;
    return Offsets ? wrap(uint64_t(Number) + Offsets->Entries[Thread], Bits)
                   : Number;
  }
  /// It equals its sum as a mathematician would compute it.
  bool neverWraps() const { return Exact || NoSignedWrap; }
  /// The greatest number that divides the part that is not fixed.
  uint64_t stride() const;
  /// The same for the whole.
  uint64_t divisor() const;
};

} // namespace cohort

#endif
