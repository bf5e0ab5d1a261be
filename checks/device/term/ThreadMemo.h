// Remembers what each term came to in each thread.
#ifndef COHORT_CHECKS_DEVICE_TERM_THREADMEMO_H
#define COHORT_CHECKS_DEVICE_TERM_THREADMEMO_H

#include "checks/device/term/Term.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"
#include <bitset>

namespace cohort {

/// Most questions go through the threads in order, so the values of
/// neighbouring threads are kept side by side.
template <class Result> class ThreadMemo {
public:
  const Result *find(TermRef T, unsigned Who) const {
    if (Who % WarpSize == 0) {
      auto Found = OfLeaders.find(keyOf(T, Who));
      return Found == OfLeaders.end() ? nullptr : &Found->second;
    }
    const Row *Own = Rows.lookup(keyOf(T, Who));
    return Own && Own->IsSet[Who % Width] ? &Own->Values[Who % Width] : nullptr;
  }
  void set(TermRef T, unsigned Who, Result Value) {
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
    std::array<Result, Width> Values;
  };

  static uint64_t keyOf(TermRef T, unsigned Who) {
    return uint64_t{T->Id} << 16 | Who / Width;
  }

  /// A term that is uniform in warps has only these, and needs no row.
  llvm::DenseMap<uint64_t, Result> OfLeaders;
  llvm::DenseMap<uint64_t, Row *> Rows;
  llvm::BumpPtrAllocator Memory;
};

} // namespace cohort

#endif
