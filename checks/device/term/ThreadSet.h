// Sets of one block's threads.
#ifndef COHORT_CHECKS_DEVICE_TERM_THREADSET_H
#define COHORT_CHECKS_DEVICE_TERM_THREADSET_H

#include "checks/model/Scope.h"
#include "llvm/ADT/bit.h"
#include <array>
#include <functional>
#include <numeric>
#include <string>

namespace cohort {

/// Threads go by their linear index, as warps are formed.
class ThreadSet {
public:
  static constexpr unsigned Warps = MaxBlockThreads / WarpSize;
  static constexpr unsigned None = MaxBlockThreads;

  static ThreadSet range(unsigned First, unsigned Count);
  static ThreadSet ofWarp(unsigned Warp, uint32_t Lanes) {
    ThreadSet Set;
    Set.Words[Warp] = Lanes;
    return Set;
  }

  bool contains(unsigned Thread) const {
    return Thread < None && (Words[Thread / WarpSize] >> Thread % WarpSize & 1);
  }
  void insert(unsigned Thread) {
    Words[Thread / WarpSize] |= 1U << Thread % WarpSize;
  }
  uint32_t lanesOf(unsigned Warp) const { return Words[Warp]; }
  bool empty() const {
    // With no early way out, this is a few vector instructions.
    return std::accumulate(Words.begin(), Words.end(), 0U, std::bit_or<>()) ==
           0;
  }
  unsigned size() const;
  /// The first member at or after \p From, or None.
  unsigned next(unsigned From) const {
    for (uint32_t Wanted = ~0U << From % WarpSize; From < None;
         From = (From / WarpSize + 1) * WarpSize, Wanted = ~0U)
      if (uint32_t Lanes = Words[From / WarpSize] & Wanted)
        return From / WarpSize * WarpSize + llvm::countr_zero(Lanes);
    return None;
  }
  unsigned first() const { return next(0); }
  unsigned last() const;

  ThreadSet operator&(const ThreadSet &Other) const {
    return combine(Other, [](uint32_t A, uint32_t B) { return A & B; });
  }
  ThreadSet operator|(const ThreadSet &Other) const {
    return combine(Other, [](uint32_t A, uint32_t B) { return A | B; });
  }
  ThreadSet operator-(const ThreadSet &Other) const {
    return combine(Other, [](uint32_t A, uint32_t B) { return A & ~B; });
  }
  ThreadSet &operator|=(const ThreadSet &Other) {
    return *this = *this | Other;
  }
  bool operator==(const ThreadSet &Other) const {
    return combine(Other, std::bit_xor<>()).empty();
  }
  bool operator!=(const ThreadSet &Other) const { return !(*this == Other); }
  bool meets(const ThreadSet &Other) const { return !(*this & Other).empty(); }
  bool covers(const ThreadSet &Other) const { return (Other - *this).empty(); }

  struct Iterator {
    const ThreadSet *Set;
    unsigned Thread;
    unsigned operator*() const { return Thread; }
    void operator++() { Thread = Set->next(Thread + 1); }
    bool operator!=(const Iterator &End) const { return Thread != End.Thread; }
  };
  Iterator begin() const { return {this, first()}; }
  Iterator end() const { return {this, None}; }

  const std::array<uint32_t, Warps> &words() const { return Words; }

  /// "thread 3", "threads 0-63, 128" or "threads 0, 32, ..., 224".
  std::string describe(llvm::StringRef Noun = "thread") const;

private:
  template <class Fn> ThreadSet combine(const ThreadSet &Other, Fn Op) const {
    ThreadSet Result;
    for (unsigned Warp = 0; Warp < Warps; ++Warp)
      Result.Words[Warp] = Op(Words[Warp], Other.Words[Warp]);
    return Result;
  }

  std::array<uint32_t, Warps> Words{};
};

} // namespace cohort

#endif
