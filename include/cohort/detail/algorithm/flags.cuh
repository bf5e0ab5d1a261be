// Which of a member's items pass a test.
#ifndef COHORT_DETAIL_ALGORITHM_FLAGS_CUH
#define COHORT_DETAIL_ALGORITHM_FLAGS_CUH

#include "../base.cuh"

namespace cohort::detail {

/// The flags are bits. With an array of `bool`, the compiler runs out of
/// predicates and spends twice the instructions on each.
template <unsigned Count> class item_flags {
  static constexpr unsigned word_bits = 32;

public:
  /// Tests each item once.
  template <class T, class Test>
  COHORT_DEVICE item_flags(const T (&items)[Count], Test &&test) {
    COHORT_UNROLL
    for (unsigned i = 0; i < Count; ++i)
      if (test(items[i]))
        words_[i / word_bits] |= 1U << i % word_bits;
    COHORT_UNROLL
    for (unsigned &word : words_)
      word = opaque(word);
  }

  COHORT_DEVICE bool operator[](unsigned i) const {
    return (words_[i / word_bits] & 1U << i % word_bits) != 0;
  }

  COHORT_DEVICE unsigned count() const {
    unsigned total = 0;
    COHORT_UNROLL
    for (unsigned word : words_)
      total += __popc(word);
    return total;
  }

private:
  unsigned words_[ceil_div(Count, word_bits)] = {};
};

} // namespace cohort::detail

#endif // COHORT_DETAIL_ALGORITHM_FLAGS_CUH
