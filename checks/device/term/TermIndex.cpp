#include "checks/device/term/TermIndex.h"
#include "checks/device/term/Term.h"

using namespace llvm;

namespace cohort {

static uint32_t hashOf(const Term &T) {
  uint64_t Hash = (uint64_t(T.Kind) << 16 | uint64_t(T.Op) << 8 | T.Bits) << 40;
  auto Mix = [&](uint64_t More) {
    Hash = (Hash ^ More) * 0x9E3779B97F4A7C15;
    Hash ^= Hash >> 32;
  };
  Mix(T.Number ^ T.Identity ^ uint64_t(T.Event) << 32);
  Mix(reinterpret_cast<uintptr_t>(T.Offsets));
  for (TermRef Operand : T.Operands)
    Mix(reinterpret_cast<uintptr_t>(Operand));
  for (int64_t Factor : T.Factors)
    Mix(Factor);
  return Hash;
}

static bool isSame(const Term &A, const Term &B) {
  return A.Kind == B.Kind && A.Bits == B.Bits && A.Op == B.Op &&
         A.From == B.From && A.How == B.How && A.Number == B.Number &&
         A.NoSignedWrap == B.NoSignedWrap && A.Event == B.Event &&
         A.Identity == B.Identity && A.TileSize == B.TileSize &&
         A.TileReach == B.TileReach && A.Offsets == B.Offsets &&
         A.Operands == B.Operands && A.Factors == B.Factors;
}

void TermIndex::grow(BumpPtrAllocator &Memory) {
  ArrayRef<Entry> Old(Entries, Capacity);
  Capacity = Capacity == 0 ? 2 : 4 * Capacity;
  Entries = Memory.Allocate<Entry>(Capacity);
  std::uninitialized_default_construct_n(Entries, Capacity);
  uint32_t Mask = Capacity - 1;
  for (const Entry &Each : Old) {
    if (!Each.Known)
      continue;
    uint32_t At = Each.Hash & Mask;
    while (Entries[At].Known)
      At = (At + 1) & Mask;
    Entries[At] = Each;
  }
}

TermRef &TermIndex::placeFor(const Term &Shape, BumpPtrAllocator &Memory) {
  if (4 * Used >= 3 * Capacity)
    grow(Memory);
  uint32_t Hash = hashOf(Shape), Mask = Capacity - 1, At = Hash & Mask;
  for (; Entries[At].Known; At = (At + 1) & Mask)
    if (Entries[At].Hash == Hash && isSame(*Entries[At].Known, Shape))
      return Entries[At].Known;
  ++Used;
  Entries[At].Hash = Hash;
  return Entries[At].Known;
}

} // namespace cohort
