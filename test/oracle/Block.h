// What the threads of one block share: memory, and the syncs that they meet at.
#ifndef COHORT_TEST_ORACLE_BLOCK_H
#define COHORT_TEST_ORACLE_BLOCK_H

#include "test/oracle/Execute.h"
#include <random>

namespace oracle {

using Lanes = std::array<int, MaxThreads>;

class Block {
public:
  /// \p Label names the run in what is observed.
  Block(int Size, std::string Label, std::mt19937 &Random, Observations &Seen);

  /// A read that races with a write sees the old value or the new.
  int load(unsigned Line, int Thread, int Index);
  void store(unsigned Line, int Thread, int Index, int Value);
  int increment(unsigned Line, int Thread, int Index);

  void barrier(unsigned Line, const Threads &Arrived);
  /// Returns whether all that are named and have not left are there.
  bool meetInWarps(unsigned Line, const Threads &Arrived, const Lanes &Masks);
  void noteBadLane(unsigned Line) { Seen[Line].BadLane = true; }

  void leaveByReturn(const Threads &Leaving) { Returned |= Leaving; }
  /// These threads ran to the end of the kernel.
  void finish(const Threads &Finished);

  Threads All;

private:
  enum class Use : uint8_t { Read, Write, Atomic };
  struct Access {
    unsigned Line;
    Use Kind;
    /// -1 for several.
    int Thread;
  };
  struct Word {
    int Value = 0;
    int AtBarrier = 0;
    std::vector<Access> Accesses;
  };
  struct Absence {
    Threads FromBarrier;
    Threads FromWarp;
  };

  /// Returns whether it races.
  bool touch(Word &W, const Access &New);
  void arrive(const Threads &Arrived);
  void convict(unsigned Line, const Threads &Culprits, const char *Deed);

  int Size;
  std::string Label;
  std::mt19937 &Random;
  Observations &Seen;
  std::array<Word, ArraySize> Shared;
  Threads Returned;
  /// By line, the threads that missed a sync and may yet be excused.
  std::map<unsigned, Absence> Absent;
};

} // namespace oracle

#endif
