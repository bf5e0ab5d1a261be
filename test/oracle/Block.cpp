#include "test/oracle/Block.h"
#include <algorithm>

namespace oracle {

constexpr int WarpSize = 32;

Block::Block(int Size, std::string Label, std::mt19937 &Random,
             Observations &Seen)
    : All(~Threads() >> (MaxThreads - Size)), Size(Size),
      Label(std::move(Label)), Random(Random), Seen(Seen) {
  for (Word &W : Shared)
    W.Value = W.AtBarrier = static_cast<int>(Random() % 6) - 1;
}

bool Block::touch(Word &W, const Access &New) {
  bool Races = false;
  bool IsListed = false;
  for (Access &Old : W.Accesses) {
    if (Old.Thread != New.Thread &&
        (Old.Kind != New.Kind || New.Kind == Use::Write))
      Races = Seen[Old.Line].Conflict = Seen[New.Line].Conflict = true;
    if (Old.Line == New.Line) {
      IsListed = true;
      Old.Thread = Old.Thread == New.Thread ? Old.Thread : -1;
    }
  }
  if (!IsListed)
    W.Accesses.push_back(New);
  return Races;
}

int Block::load(unsigned Line, int Thread, int Index) {
  Word &W = Shared[Index & (ArraySize - 1)];
  bool Races = touch(W, {Line, Use::Read, Thread});
  // A warp's own syncs are not tracked, so its own writes always show.
  for (const Access &Old : W.Accesses)
    Races &= Old.Kind == Use::Read ||
             (Old.Thread >= 0 && Old.Thread / WarpSize != Thread / WarpSize);
  return Races && Random() % 2 ? W.AtBarrier : W.Value;
}

void Block::store(unsigned Line, int Thread, int Index, int Value) {
  Word &W = Shared[Index & (ArraySize - 1)];
  touch(W, {Line, Use::Write, Thread});
  W.Value = Value;
}

int Block::increment(unsigned Line, int Thread, int Index) {
  Word &W = Shared[Index & (ArraySize - 1)];
  touch(W, {Line, Use::Atomic, Thread});
  int Old = W.Value;
  W.Value = static_cast<int>(static_cast<unsigned>(Old) + 1);
  return Old;
}

void Block::convict(unsigned Line, const Threads &Culprits, const char *Deed) {
  if (Culprits.none() || !Seen[Line].Split.empty())
    return;
  int Thread = 0;
  while (!Culprits[Thread])
    ++Thread;
  Seen[Line].Split = Label + ": thread " + std::to_string(Thread) + Deed;
}

void Block::arrive(const Threads &Arrived) {
  for (const auto &[Line, Missing] : Absent)
    convict(Line, (Missing.FromBarrier | Missing.FromWarp) & Arrived,
            " misses it and reaches another sync");
}

void Block::finish(const Threads &Finished) {
  for (const auto &[Line, Missing] : Absent)
    convict(Line, Missing.FromBarrier & Finished,
            " misses it and runs to the end");
}

void Block::barrier(unsigned Line, const Threads &Arrived) {
  arrive(Arrived);
  if (Arrived != All) {
    Seen[Line].Arrivals.insert(Arrived);
    Absent[Line].FromBarrier |= All & ~Arrived;
  }
  for (Word &W : Shared) {
    W.AtBarrier = W.Value;
    // What an absent thread did is not ordered by this barrier.
    auto IsOrdered = [&](const Access &A) {
      return Arrived == All || ((Arrived | Returned) == All && A.Thread >= 0 &&
                                Arrived[A.Thread]);
    };
    W.Accesses.erase(
        std::remove_if(W.Accesses.begin(), W.Accesses.end(), IsOrdered),
        W.Accesses.end());
  }
}

bool Block::meetInWarps(unsigned Line, const Threads &Arrived,
                        const Lanes &Masks) {
  arrive(Arrived);
  Threads Missing;
  Threads Misnamed;
  for (int Thread = 0; Thread < Size; ++Thread) {
    if (!Arrived[Thread])
      continue;
    std::bitset<WarpSize> Mask(static_cast<unsigned>(Masks[Thread]));
    int First = Thread - Thread % WarpSize;
    Misnamed[Thread] = !Mask[Thread - First];
    if (Thread > First && Arrived[Thread - 1] &&
        Masks[Thread - 1] == Masks[Thread])
      continue;
    for (int Other = First; Other < std::min(First + WarpSize, Size); ++Other)
      if (Mask[Other - First] && !Arrived[Other])
        Missing.set(Other);
      else if (Mask[Other - First] && Masks[Other] != Masks[Thread])
        Misnamed.set(Thread);
  }
  if (Missing.any()) {
    Seen[Line].Arrivals.insert(Arrived);
    Absent[Line].FromWarp |= Missing;
  }
  if (Misnamed.any())
    noteBadLane(Line);
  convict(Line, Misnamed, " has a mask that does not fit the callers");
  return Misnamed.none() && (Missing & ~Returned).none();
}

} // namespace oracle
