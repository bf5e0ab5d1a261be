// Checks the operands of a collective, and picks its algorithm by scope.
#ifndef COHORT_DETAIL_DISPATCH_CUH
#define COHORT_DETAIL_DISPATCH_CUH

#include "algorithm/exchange.cuh"
#include "algorithm/team_scan.cuh"
#include "algorithm/wide.cuh"
#include "root_only.cuh"

struct __half2;
struct __nv_bfloat162;

namespace cohort::detail {

// Each check returns whether it passed, so that its caller can stop there and
// the message is the only error.

template <class Group> COHORT_HOST_DEVICE constexpr bool check_group() {
  static_assert(is_group<bare<Group>>,
                "cohort: the first argument must be a group; make one from a "
                "hierarchy with group_by(level), or use this_block");
  return is_group<bare<Group>>;
}

template <class T> COHORT_HOST_DEVICE constexpr bool check_value() {
  // CUDA's pairs of halves are plain bytes, but spell their copies out.
  constexpr bool copyable =
      (std::is_trivially_copyable_v<T> && std::is_copy_assignable_v<T>) ||
      is_one_of<T, __half2, __nv_bfloat162>;
  static_assert(copyable, "cohort: values move between threads as bytes: use a "
                          "trivially copyable, assignable type");
  static_assert(!is_root_only<T>,
                "cohort: only the root holds the result of reduce: use "
                "all_reduce, or broadcast(group, result) first");
  return copyable && !is_root_only<T>;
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

/// For the collectives that go up to the block.
template <class Group, class T>
COHORT_HOST_DEVICE constexpr bool check_narrow() {
  if constexpr (check_group<Group>()) {
    static_assert(bare<Group>::scope <= scope::block,
                  "cohort: scans, shuffles and exchanges go up to a block: "
                  "pass group.block()");
    return bare<Group>::scope <= scope::block && check_value<T>();
  } else {
    return false;
  }
}

/// With `ToAll` every member gets the result; otherwise rank 0 does.
template <bool ToAll, class Group, class T, class Op>
COHORT_DEVICE T reduce_over(Group &group, T value, Op &op) {
  if constexpr (reduces_by_key<T, Op> && Group::scope >= scope::warp)
    return from_key(reduce_over<ToAll>(group, to_key(value, op), op));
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

template <class Group, class T, class Initial, class Op>
COHORT_DEVICE T scan_over(Group &group, T value, Initial initial, Op &op) {
  if constexpr (is_exclusive<Initial> && std::is_same_v<Op, sum> &&
                std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    // A subtraction is cheaper than the shuffle that shifts a scan.
    auto bits = static_cast<std::make_unsigned_t<T>>(value);
    return static_cast<T>(scan_over(group, bits, inclusive{}, op) - bits +
                          static_cast<std::make_unsigned_t<T>>(initial));
  } else if constexpr (Group::scope > scope::warp) {
    return in_team::scan(group, value, initial, op);
  } else {
    return in_lanes::scan(group, value, initial, op);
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
    return in_lanes::from(group, value, source);
  else
    return share_over<T>(group, group.rank() == source, [&] { return value; });
}

template <class Group> COHORT_DEVICE bool any_over(Group &group, bool vote) {
  // The hardware's votes leave out the members that have exited.
  contract::collective(group, Group::scope == scope::squad ||
                                  Group::scope > scope::block);
  if constexpr (Group::scope <= scope::warp) {
    return __any_sync(group.mask(), vote) != 0;
  } else if constexpr (Group::scope <= scope::block) {
    return access::barrier_or(group, vote);
  } else {
    bit_or op;
    return reduce_over<true>(group, vote ? 1U : 0U, op) != 0;
  }
}

} // namespace cohort::detail

#endif // COHORT_DETAIL_DISPATCH_CUH
