// What a term came to in each thread, for one choice of inputs.
#ifndef COHORT_CHECKS_DEVICE_SOLVE_OUTCOMES_H
#define COHORT_CHECKS_DEVICE_SOLVE_OUTCOMES_H

#include "checks/device/term/Term.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"
#include <bitset>

namespace cohort {

/// A thread's linear index, plus MaxBlockThreads for one of a second block.
using Actor = unsigned;
inline unsigned threadOf(Actor Who) { return Who % MaxBlockThreads; }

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

/// Most questions go through the threads in order, so the outcomes of
/// neighbouring threads are kept side by side.
class OutcomeTable {
public:
  const Outcome *find(TermRef T, Actor Who) const {
    if (Who % WarpSize == 0) {
      auto Found = OfLeaders.find(keyOf(T, Who));
      return Found == OfLeaders.end() ? nullptr : &Found->second;
    }
    const Row *Own = Rows.lookup(keyOf(T, Who));
    return Own && Own->IsSet[Who % Width] ? &Own->Values[Who % Width] : nullptr;
  }
  void set(TermRef T, Actor Who, Outcome Value) {
    if (Who % WarpSize == 0) {
      OfLeaders[keyOf(T, Who)] = Value;
      return;
    }
    Row *&Own = Rows[keyOf(T, Who)];
    if (!Own)
      Own = new (Memory) Row;
    Own->IsSet.set(Who % Width);
    Own->Values[Who % Width] = Value;
  }

private:
  static constexpr unsigned Width = 16;
  struct Row {
    std::bitset<Width> IsSet;
    std::array<Outcome, Width> Values;
  };

  static uint64_t keyOf(TermRef T, Actor Who) {
    return uint64_t{T->Id} << 16 | Who / Width;
  }

  /// A term that is uniform in warps has only these, and needs no row.
  llvm::DenseMap<uint64_t, Outcome> OfLeaders;
  llvm::DenseMap<uint64_t, Row *> Rows;
  llvm::BumpPtrAllocator Memory;
};

} // namespace cohort

#endif
