// Computes the terms of a trace for one block, with generic values for inputs.

#ifndef COHORT_CHECKS_DEVICE_GLOBAL_GENERICRUN_H
#define COHORT_CHECKS_DEVICE_GLOBAL_GENERICRUN_H

#include "checks/device/global/GenericValue.h"
#include "checks/device/term/ThreadMemo.h"
#include "checks/device/trace/Trace.h"

namespace cohort {

/// A block whose indices are all 0 but for one.
struct GridBlock {
  /// The Input that is not 0. Null for the first block.
  TermRef Index = nullptr;
  int64_t Value = 0;
  /// That index has its largest value instead.
  bool IsLast = false;
  /// The launch surely has it. Otherwise the code only suggests that it does.
  bool IsSupplied = true;
  /// It tells the block from the others that are looked at.
  unsigned Number = 0;
  /// The size that is taken to be that of the block, if any.
  uint64_t FilledSize = 0;
};

/// What has to hold for a thread to pass a guard.
struct Conditions {
  /// The tests that the inputs may decide either way, and how they have to.
  llvm::SmallDenseMap<uint64_t, bool> Choices;
  /// The sizes that have to exceed a number.
  llvm::SmallDenseMap<uint64_t, int64_t> Needs;
  /// The sizes that have to equal a small number.
  llvm::SmallVector<uint64_t, 1> Pinned;
  /// One of the choices is the same in the whole grid, as that of a flag is.
  bool TestsFlag = false;
  /// The choices that are about a value that is not modelled.
  llvm::SmallVector<uint64_t, 1> Unknown;
};

class GenericRun {
public:
  /// Each summarised loop is in its first iteration, but for \p Loop.
  GenericRun(const Trace &Traced, const GridBlock &Block, int Loop = NoLoop,
             int64_t Iteration = 0);

  GenericValue value(TermRef T, unsigned Thread);
  bool may(TermRef Truth, unsigned Thread) {
    return Truth->Members->contains(Thread) && !value(Truth, Thread).is(0);
  }
  /// Adds to \p Own what makes \p Truth hold, if that can agree with \p Others.
  bool satisfy(TermRef Truth, unsigned Thread, Conditions &Own,
               const Conditions &Others);

private:
  struct Test {
    GenericValue Holds;
    /// The size that it is about, if any, and the number that it compares that
    /// with.
    uint64_t Size = 0;
    int64_t Need = 0;
  };

  GenericValue compute(TermRef T, unsigned Thread);
  GenericValue leaf(TermRef T, unsigned Thread, uint8_t Sources);
  GenericValue input(TermRef T, unsigned Thread);
  GenericValue ticket(TermRef T, const Event &Update, unsigned Thread);
  GenericValue unknown(TermRef T, unsigned Thread);
  GenericValue load(TermRef T, unsigned Thread);
  GenericValue loadShared(TermRef T, unsigned Thread);
  GenericValue choose(TermRef T, unsigned Thread);
  GenericValue apply(TermRef T, unsigned Thread);
  Test compare(TermRef T, unsigned Thread);
  Test test(TermRef Atom, unsigned Thread);
  bool isSameInGrid(TermRef T) const;

  const Trace &Traced;
  GridBlock Block;
  int Loop;
  int64_t Iteration;
  ThreadMemo<GenericValue> Known;
};

} // namespace cohort

#endif
