// The collectives. Every member of the group calls each one, at the same place.
// They may follow one another with no sync between, and promise no ordering of
// the caller's own memory accesses. docs/header/reference.md gives their costs.
//
// An operator is associative and has no side effects. It need not commute:
// operands stay in rank order.
#ifndef COHORT_DETAIL_COLLECTIVES_CUH
#define COHORT_DETAIL_COLLECTIVES_CUH

#include "dispatch.cuh"

namespace cohort {

/// Rank 0 gets the result. Over a block or squad: one barrier, or two for a
/// view.
template <class Group, class T, class Op = sum>
COHORT_DEVICE root_only<T> reduce(Group &&group, T value, Op op = {}) {
  if constexpr (detail::check_any<Group, T>()) {
    detail::contract::collective(group, true);
    return {group.is_root_rank(), detail::reduce_over<false>(group, value, op)};
  } else {
    return {false, value};
  }
}

/// Every member gets the result, bit for bit the same. At most two barriers.
template <class Group, class T, class Op = sum>
[[nodiscard]] COHORT_DEVICE T all_reduce(Group &&group, T value, Op op = {}) {
  if constexpr (detail::check_any<Group, T>()) {
    detail::contract::collective(group, true);
    return detail::contract::uniform(
        group, detail::reduce_over<true>(group, value, op));
  } else {
    return value;
  }
}

/// Rank r gets the values of ranks 0 to r, combined. At most two barriers.
template <class Group, class T, class Op = sum>
[[nodiscard]] COHORT_DEVICE T inclusive_scan(Group &&group, T value,
                                             Op op = {}) {
  if constexpr (detail::check_narrow<Group, T>()) {
    detail::contract::collective(group, true);
    return detail::scan_over(group, value, detail::inclusive{}, op);
  } else {
    return value;
  }
}

/// Rank r gets `initial` and the values of ranks 0 to r - 1, combined. All pass
/// the same `initial`. At most two barriers.
template <class Group, class T, class Op = sum>
[[nodiscard]] COHORT_DEVICE T exclusive_scan(Group &&group, T value,
                                             detail::same<T> initial = T(),
                                             Op op = {}) {
  if constexpr (detail::check_narrow<Group, T>()) {
    detail::contract::collective(group, true);
    return detail::scan_over(group, value, initial, op);
  } else {
    return value;
  }
}

/// Every member gets the value of rank `source`, on which all agree. One
/// barrier, or two for a view.
template <class Group, class T>
[[nodiscard]] COHORT_DEVICE T broadcast(Group &&group, T value,
                                        std::size_t source = 0) {
  if constexpr (detail::check_any<Group, T>()) {
    using rank_type = typename detail::bare<Group>::rank_type;
    detail::contract::collective(group, true);
    return detail::contract::uniform(
        group,
        detail::broadcast_over(group, value, static_cast<rank_type>(source)));
  } else {
    return value;
  }
}

/// Every member gets the result of a `reduce` over the same group.
template <class Group, class T>
[[nodiscard]] COHORT_DEVICE T broadcast(Group &&group, root_only<T> result) {
  return cohort::broadcast(group, result.value());
}

/// Each member gets the value of the rank `source` that it names, which is less
/// than the group's size. One barrier, or two for a view.
template <class Group, class T>
[[nodiscard]] COHORT_DEVICE T shuffle(Group &&group, T value, unsigned source) {
  if constexpr (detail::check_narrow<Group, T>()) {
    detail::contract::collective(group, true);
    if constexpr (detail::bare<Group>::scope <= scope::warp)
      return detail::in_lanes::from(group, value, source);
    else
      return detail::in_team::shuffle(group, value, source);
  } else {
    return value;
  }
}

template <bool ToStriped> struct exchange_direction {};
inline constexpr exchange_direction<true> blocked_to_striped{};
inline constexpr exchange_direction<false> striped_to_blocked{};

/// Rearranges the members' items in place. Item i of rank r is number
/// r * Count + i when blocked, and i * size + r when striped. One barrier, or
/// two for a view or more than 4 KiB.
template <class Group, class T, unsigned Count, bool ToStriped>
COHORT_DEVICE void exchange(Group &&group, T (&items)[Count],
                            exchange_direction<ToStriped>) {
  if constexpr (detail::check_narrow<Group, T>()) {
    detail::contract::collective(group, true);
    if constexpr (detail::bare<Group>::scope <= scope::warp)
      detail::in_lanes::exchange<ToStriped>(group, items);
    else
      detail::in_team::exchange<ToStriped>(group, items);
  }
}

/// Every member learns whether any member's predicate holds. One barrier.
template <class Group>
[[nodiscard]] COHORT_DEVICE bool any(Group &&group, bool predicate) {
  if constexpr (detail::check_any<Group, bool>())
    return detail::contract::uniform(group, detail::any_over(group, predicate));
  else
    return false;
}

/// Every member learns whether every member's predicate holds. One barrier.
template <class Group>
[[nodiscard]] COHORT_DEVICE bool all(Group &&group, bool predicate) {
  return !cohort::any(group, !predicate);
}

} // namespace cohort

#endif // COHORT_DETAIL_COLLECTIVES_CUH
