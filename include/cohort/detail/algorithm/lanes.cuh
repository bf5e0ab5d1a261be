// Reductions and scans within a warp. Operands keep the order of their ranks,
// so an operator need not commute.
#ifndef COHORT_DETAIL_ALGORITHM_LANES_CUH
#define COHORT_DETAIL_ALGORITHM_LANES_CUH

#include "redux.cuh"
#include "shuffles.cuh"
#include "terms.cuh"

namespace cohort::detail::in_lanes {

/// Reduces the first `count` lanes, at most `Most`, into lane 0. When `count`
/// is `Most`, a power of two, each run of that many reduces into its first.
template <unsigned Most, class Group, class T, class Op>
COHORT_DEVICE T reduce_first(const Group &group, T value, unsigned count,
                             Op &op) {
  COHORT_UNROLL
  for (unsigned distance = 1; distance < Most; distance *= 2) {
    T above = from_above(group, value, distance);
    bool full = Most == low_bit(Most) && count == Most;
    if (full || group.rank() + distance < count)
      value = op(value, above);
  }
  return value;
}

/// For a full group and an operator that commutes: each lane gets the total of
/// its run of `Length`, a power of two.
template <unsigned Length, class Group, class T, class Op>
COHORT_DEVICE T butterfly(const Group &group, T value, Op &op) {
  COHORT_UNROLL
  for (unsigned bits = 1; bits < Length; bits *= 2)
    value = op(value, from_partner(group, value, bits));
  return value;
}

/// Tiles do not use redux.sync: it takes the masks of a warp one at a time.
template <class Group, class T, class Op>
inline constexpr bool uses_redux =
    has_redux<T, Op> && Group::max_size() == warp_size;

/// The result is in lane 0.
template <class Group, class T, class Op>
COHORT_DEVICE T reduce(const Group &group, T value, Op &op) {
  if constexpr (uses_redux<Group, T, Op>) {
    return redux(sync_mask(group), value, op);
  } else {
    if constexpr (has_own_size<Group>)
      if (COHORT_LIKELY(runs_full(group)))
        return in_lanes::reduce(as_full(group), value, op);
    return reduce_first<Group::max_size()>(group, value, group.size(), op);
  }
}

/// Both ways of shuffling combine in the same order, so a total does not depend
/// on whether tiles have diverged.
template <class Group, class T, class Op>
COHORT_DEVICE T all_reduce(const Group &group, T value, Op &op) {
  constexpr unsigned width = Group::max_size();
  if constexpr (uses_redux<Group, T, Op>) {
    return redux(sync_mask(group), value, op);
  } else if constexpr (is_commutative<T, Op> &&
                       meta::is_same_v<Group, full_run<width>>) {
    return butterfly<width>(group, value, op);
  } else {
    if constexpr (has_own_size<Group>)
      if (COHORT_LIKELY(runs_full(group)))
        return in_lanes::all_reduce(as_full(group), value, op);
    return from(group, reduce_first<width>(group, value, group.size(), op), 0);
  }
}

template <class Group, class T, class Op>
COHORT_DEVICE T inclusive_scan(const Group &group, T value, Op &op) {
  COHORT_UNROLL
  for (unsigned distance = 1; distance < Group::max_size(); distance *= 2) {
    auto below = from_below(group, value, distance);
    if constexpr (has_redux<T, Op> && is_word<T>) {
      // Hidden from the optimiser, this becomes one predicated instruction
      // rather than a select of the identity and then the operator. Out of
      // range, `below` is a copy of `value` that saves a move.
      T combined = detail::opaque<T>(op(below.value, value));
      value = below.in_range ? combined : below.value;
    } else if (below.in_range) {
      value = op(below.value, value);
    }
  }
  return value;
}

/// What a lane's result has from its own group, given the inclusive scan.
template <class Initial, class Group, class T>
COHORT_DEVICE term<T> own_term(const Group &group, T through) {
  if constexpr (is_exclusive<Initial>)
    return {from_below(group, through, 1).value, group.rank() != 0};
  else
    return {through, true};
}

template <bool WithTotal, class Group, class T, class Initial, class Op>
COHORT_DEVICE scanned<T> scan(const Group &group, T value, Initial initial,
                              Op &op) {
  if constexpr (has_own_mask<Group>)
    if (COHORT_LIKELY(runs_full(group)))
      return in_lanes::scan<WithTotal>(as_full(group), value, initial, op);
  T through = in_lanes::inclusive_scan(group, value, op);
  term<T> terms[] = {own_term<Initial>(group, through)};
  if constexpr (WithTotal)
    through = from(group, through, group.size() - 1);
  return {detail::join(terms, initial, op), through};
}

} // namespace cohort::detail::in_lanes

#endif // COHORT_DETAIL_ALGORITHM_LANES_CUH
