// Finds a term by its identifying fields. Each term indexes those whose newest
// operand it is. That operand was mostly made or used just before, so its small
// table is in the processor's cache, as one table of all terms would not be.
#ifndef COHORT_CHECKS_DEVICE_TERM_TERMINDEX_H
#define COHORT_CHECKS_DEVICE_TERM_TERMINDEX_H

#include "llvm/Support/Allocator.h"

namespace cohort {

struct Term;

class TermIndex {
public:
  /// The term that equals \p Shape. If that is null, the caller sets it before
  /// the next call. The table grows in \p Memory.
  const Term *&placeFor(const Term &Shape, llvm::BumpPtrAllocator &Memory);

private:
  /// With the hash at hand, neither a probe nor growing reads other terms.
  struct Entry {
    const Term *Known = nullptr;
    uint32_t Hash = 0;
  };

  void grow(llvm::BumpPtrAllocator &Memory);

  Entry *Entries = nullptr;
  /// A power of two, or 0.
  uint32_t Capacity = 0;
  uint32_t Used = 0;
};

} // namespace cohort

#endif
