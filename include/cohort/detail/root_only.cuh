// A result that only one member of a group holds.
#ifndef COHORT_DETAIL_ROOT_ONLY_CUH
#define COHORT_DETAIL_ROOT_ONLY_CUH

#include "contract.cuh"

namespace cohort {

/// What `reduce` returns. It does not convert to T, so that a thread cannot use
/// a value that it does not have by accident.
template <class T> class [[nodiscard]] root_only {
public:
  COHORT_DEVICE root_only(bool is_root, T value)
      : value_(value), is_root_(is_root) {}

  /// Whether the caller holds the result.
  COHORT_DEVICE bool is_root() const { return is_root_; }

  /// The result, where `is_root()`. Elsewhere it means nothing, and cohort-tidy
  /// reports a use of it.
  COHORT_DEVICE T value() const {
    return detail::contract::root(is_root_, value_);
  }

  /// Calls `use(result)` in the thread that holds it.
  template <class Use> COHORT_DEVICE void if_root(Use &&use) const {
    if (is_root_)
      use(value_);
  }

  COHORT_DEVICE operator T() const {
    static_assert(detail::never<T>,
                  "cohort: only the root holds the result of reduce: use "
                  "all_reduce, or if (result.is_root()) result.value()");
    return value_;
  }

private:
  T value_;
  bool is_root_;
};

namespace detail {

template <class T> inline constexpr bool is_root_only = false;
template <class T> inline constexpr bool is_root_only<root_only<T>> = true;

} // namespace detail
} // namespace cohort

#endif // COHORT_DETAIL_ROOT_ONLY_CUH
