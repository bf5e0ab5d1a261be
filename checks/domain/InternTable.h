// Finds a term by its identifying fields. Each term has a table of those whose
// newest operand it is. That operand was mostly made or used just before, so
// its small table is in the processor's cache, as one table of all terms would
// not be.
#ifndef COHORT_CHECKS_DOMAIN_INTERNTABLE_H
#define COHORT_CHECKS_DOMAIN_INTERNTABLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Allocator.h"

namespace cohort {

template <class Term> class InternTable {
public:
  /// The term with this hash that \p IsSame takes. If that is null, the caller
  /// may set it before the next call. The table grows in \p Memory.
  template <class Fn>
  const Term *&placeFor(uint32_t Hash, Fn IsSame,
                        llvm::BumpPtrAllocator &Memory) {
    if (4 * Used >= 3 * Capacity)
      grow(Memory);
    uint32_t At = Hash & (Capacity - 1);
    for (; Entries[At].Known; At = (At + 1) & (Capacity - 1))
      if (Entries[At].Hash == Hash && IsSame(*Entries[At].Known))
        return Entries[At].Known;
    ++Used;
    Entries[At].Hash = Hash;
    return Entries[At].Known;
  }

private:
  /// With the hash at hand, neither a probe nor growing reads other terms.
  struct Entry {
    const Term *Known = nullptr;
    uint32_t Hash = 0;
  };

  void grow(llvm::BumpPtrAllocator &Memory) {
    llvm::ArrayRef<Entry> Old(Entries, Capacity);
    Capacity = Capacity == 0 ? 2 : 4 * Capacity;
    Entries = Memory.Allocate<Entry>(Capacity);
    std::uninitialized_default_construct_n(Entries, Capacity);
    Used = 0;
    for (const Entry &Each : Old)
      if (Each.Known)
        placeFor(Each.Hash, isNever, Memory) = Each.Known;
  }
  static bool isNever(const Term &) { return false; }

  Entry *Entries = nullptr;
  /// A power of two, or 0.
  uint32_t Capacity = 0;
  uint32_t Used = 0;
};

} // namespace cohort

#endif
