// Checks the group of a collective, and picks its algorithm by scope.
#ifndef COHORT_DETAIL_DISPATCH_CUH
#define COHORT_DETAIL_DISPATCH_CUH

#include "algorithm/exchange.cuh"
#include "algorithm/wide.cuh"
#include "operands.cuh"

namespace cohort::detail {

template <class Group> COHORT_HOST_DEVICE constexpr bool check_group() {
  static_assert(is_group<bare<Group>>,
                "cohort: the first argument must be a group; make one from a "
                "hierarchy with group_by(level), or use this_block");
  return is_group<bare<Group>>;
}

template <class T> inline constexpr bool is_adopted_grid = false;
template <class Inner>
inline constexpr bool is_adopted_grid<this_grid<Inner>> = true;

/// For the collectives that go up to the grid.
template <class Group, class T> COHORT_HOST_DEVICE constexpr bool check_any() {
  static_assert(!is_adopted_grid<bare<Group>>,
                "cohort: an adopted grid has no scratch memory: give the "
                "kernel a cohort::grid parameter and use cohort::launch");
  return check_group<Group>() && check_value<T>() &&
         !is_adopted_grid<bare<Group>>;
}

/// For the reductions and scans.
template <class Group, class T, class Op>
COHORT_HOST_DEVICE constexpr bool check_combining() {
  if constexpr (check_any<Group, T>())
    return check_operator<T, Op>();
  else
    return false;
}

/// For the collectives that go up to the block.
template <class Group, class T>
COHORT_HOST_DEVICE constexpr bool check_narrow() {
  if constexpr (check_group<Group>()) {
    static_assert(bare<Group>::scope <= scope::block,
                  "cohort: this collective takes groups that go up to a block: "
                  "pass group.block()");
    return bare<Group>::scope <= scope::block && check_value<T>();
  } else {
    return false;
  }
}

/// For the collectives that go up to the warp.
template <class Group> COHORT_HOST_DEVICE constexpr bool check_lanes() {
  if constexpr (check_group<Group>()) {
    static_assert(bare<Group>::scope <= scope::warp,
                  "cohort: a mask has one bit for each lane of a warp: pass "
                  "cohort::warp{group} or a tile");
    return bare<Group>::scope <= scope::warp;
  } else {
    return false;
  }
}

/// Whether a group reduces floats as the integers that `to_key` makes.
template <class Group, class T, class Op>
inline constexpr bool uses_keys =
    reduces_by_key<T, Op> && Group::scope >= scope::warp;

/// With `ToAll` every member gets the result; otherwise rank 0 does.
template <bool ToAll, class Group, class T, class Op>
COHORT_DEVICE T reduce_over(Group &group, T value, Op &op) {
  if constexpr (uses_keys<Group, T, Op>)
    return from_key(detail::reduce_over<ToAll>(group, to_key(value, op), op));
  else if constexpr (Group::scope == scope::grid)
    return in_grid::all_reduce(group, value, op);
  else if constexpr (Group::scope == scope::cluster)
    return in_cluster::all_reduce(group, value, op);
  else if constexpr (Group::scope > scope::warp && ToAll)
    return in_team::all_reduce(group, value, op);
  else if constexpr (Group::scope > scope::warp)
    return in_team::reduce(group, value, op);
  else if constexpr (ToAll)
    return in_lanes::all_reduce(group, value, op);
  else
    return in_lanes::reduce(group, value, op);
}

template <bool FewItems, class Group, class T, class Op>
COHORT_HOST_DEVICE constexpr bool scans_by_shuffles() {
  if constexpr (is_team<Group>)
    return !in_team::scans_by_raking<FewItems, Group, T, Op>();
  else
    return true;
}

/// `FewItems` says that `value` is the total of a few items of the member's.
template <bool WithTotal, bool FewItems = false, class Group, class T,
          class Initial, class Op>
COHORT_DEVICE scanned<T> scan_over(Group &group, T value, Initial initial,
                                   Op &op) {
  if constexpr (is_exclusive<Initial> && meta::is_same_v<Op, sum> &&
                meta::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
                scans_by_shuffles<FewItems, Group, T, Op>()) {
    // A subtraction is cheaper than the shuffle that shifts a scan.
    using bits =
        meta::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
    auto own = static_cast<bits>(value);
    scanned<bits> through =
        detail::scan_over<WithTotal>(group, own, inclusive{}, op);
    if constexpr (has_initial<Initial>)
      own -= static_cast<bits>(initial);
    return {static_cast<T>(through.value - own), static_cast<T>(through.total)};
  } else if constexpr (Group::scope > scope::block) {
    return scan_across_blocks(group, value, initial, op);
  } else if constexpr (Group::scope > scope::warp) {
    return in_team::scan<WithTotal, FewItems>(group, value, initial, op);
  } else {
    return in_lanes::scan<WithTotal>(group, value, initial, op);
  }
}

/// For groups wider than a warp. `make` runs where `is_source` holds.
template <class T, class Group, class Make>
COHORT_DEVICE T share_over(Group &group, bool is_source, Make make) {
  if constexpr (Group::scope == scope::grid)
    return in_grid::share<T>(group, is_source, make);
  else if constexpr (Group::scope == scope::cluster)
    return in_cluster::share<T>(group, is_source, make);
  else
    return in_team::share<T>(group, is_source, make);
}

template <class Group, class T>
COHORT_DEVICE T broadcast_over(Group &group, T value,
                               typename Group::rank_type source) {
  if constexpr (Group::scope <= scope::warp)
    return in_lanes::shuffle(group, value, source);
  else
    return share_over<T>(group, group.rank() == source, [&] { return value; });
}

template <class Group> COHORT_DEVICE bool any_over(Group &group, bool vote) {
  // The hardware's votes leave out the members that have exited.
  contract::collective(group, Group::scope == scope::squad ||
                                  Group::scope > scope::block);
  if constexpr (Group::scope < scope::warp && !is_lane_set<Group>) {
    return in_lanes::ballot(group, vote) != 0;
  } else if constexpr (Group::scope <= scope::warp) {
    return __any_sync(in_lanes::sync_mask(group), vote) != 0;
  } else if constexpr (Group::scope <= scope::block) {
    return access::barrier_or(group, vote);
  } else {
    bit_or op;
    return reduce_over<true>(group, vote ? 1U : 0U, op) != 0;
  }
}

} // namespace cohort::detail

#endif // COHORT_DETAIL_DISPATCH_CUH
