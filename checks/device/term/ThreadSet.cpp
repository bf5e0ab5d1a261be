#include "checks/device/term/ThreadSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cohort {

ThreadSet ThreadSet::range(unsigned First, unsigned Count) {
  ThreadSet Set;
  uint64_t End = std::min<uint64_t>(uint64_t{First} + Count, None);
  for (unsigned Thread = First; Thread < End;) {
    unsigned Lanes =
        std::min<unsigned>(End - Thread, WarpSize - Thread % WarpSize);
    Set.Words[Thread / WarpSize] |= (~0U >> (WarpSize - Lanes))
                                    << Thread % WarpSize;
    Thread += Lanes;
  }
  return Set;
}

unsigned ThreadSet::size() const {
  unsigned Size = 0;
  for (uint32_t Lanes : Words)
    if (Lanes != 0)
      Size += popcount(Lanes);
  return Size;
}

unsigned ThreadSet::last() const {
  for (unsigned Warp = Warps; Warp-- > 0;)
    if (Words[Warp] != 0)
      return Warp * WarpSize + bit_width(Words[Warp]) - 1;
  return None;
}

std::string ThreadSet::describe(StringRef Noun) const {
  SmallVector<std::pair<unsigned, unsigned>> Runs;
  for (unsigned Thread : *this)
    if (!Runs.empty() && Runs.back().second + 1 == Thread)
      Runs.back().second = Thread;
    else
      Runs.emplace_back(Thread, Thread);
  SmallVector<std::string> Texts;
  for (auto [First, Last] : Runs)
    Texts.push_back(First == Last ? utostr(First)
                                  : utostr(First) + "-" + utostr(Last));
  constexpr size_t MostRuns = 4;
  if (Texts.size() > MostRuns) {
    Texts.erase(Texts.begin() + 3, Texts.end() - 1);
    Texts[2] = "...";
  }
  return Noun.str() + (size() == 1 ? " " : "s ") + join(Texts, ", ");
}

} // namespace cohort
