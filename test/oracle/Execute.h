// Runs every thread of a kernel, and notes where groups part.
//
// The threads of a block go through each statement together, so one visit of a
// statement is one dynamic instance of it: the same round of each loop, and the
// same chain of calls.
#ifndef COHORT_TEST_ORACLE_EXECUTE_H
#define COHORT_TEST_ORACLE_EXECUTE_H

#include "test/oracle/Kernel.h"
#include <bitset>
#include <map>
#include <unordered_set>

namespace oracle {

constexpr int MaxThreads = 256;
using Threads = std::bitset<MaxThreads>;

/// What was seen at one line.
struct Observed {
  /// The input, block and thread of a split that nothing excuses. A thread that
  /// misses a sync is excused if it reaches no other one and, for a block
  /// barrier, leaves the kernel by a return.
  std::string Split;
  /// Those that arrived, for each instance that some of the group missed.
  std::unordered_set<Threads> Arrivals;
  bool Reached = false;
  /// It was reached after a malformed shuffle or vote, on values of no meaning.
  bool AfterUndefined = false;
  /// Hashes of who used which shared element in the first block, and how many
  /// inputs gave each.
  std::map<uint64_t, unsigned> Patterns;
  /// A mask left out a caller, or a shuffle read a lane that took no part.
  bool BadLane = false;
  /// Two threads met at a shared element, one writing, with no barrier between.
  bool Conflict = false;
};

using Observations = std::map<unsigned, Observed>;

/// Adds what happens on the random input with that number. \p K must have been
/// printed.
void execute(const Kernel &K, unsigned Number, Observations &Seen);

} // namespace oracle

#endif
