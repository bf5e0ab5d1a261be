// Scans over a block or a squad, by warps or by raking as in team_reduce.cuh.
// `initial` is a value for an exclusive scan, and `inclusive{}` otherwise.
#ifndef COHORT_DETAIL_ALGORITHM_TEAM_SCAN_CUH
#define COHORT_DETAIL_ALGORITHM_TEAM_SCAN_CUH

#include "team_reduce.cuh"

namespace cohort::detail {

struct inclusive {};

template <class Initial>
inline constexpr bool is_exclusive = !std::is_same_v<Initial, inclusive>;

namespace in_lanes {

template <class Group, class T, class Initial, class Op>
COHORT_DEVICE T scan(const Group &group, T value,
                     [[maybe_unused]] Initial initial, Op &op) {
  value = in_lanes::inclusive_scan(group, value, op);
  if constexpr (is_exclusive<Initial>)
    return shift_scan(group, value, initial, op);
  else
    return value;
}

} // namespace in_lanes

namespace in_team {

template <class Team, class T, class Initial, class Op>
COHORT_DEVICE T scan_by_warps(Team &team, T value,
                              [[maybe_unused]] Initial initial, Op &op) {
  T *totals = open_slots<T, max_warps<Team>>(team);
  value = in_lanes::with_warp(team, [&](warp lanes) {
    return in_lanes::inclusive_scan(lanes, value, op);
  });
  // A partial warp is the last, and nobody needs its total.
  unsigned earlier = team.rank() / warp_size;
  if (team.rank() % warp_size == warp_size - 1)
    totals[earlier] = value;
  access::barrier(team);

  if constexpr (is_exclusive<Initial>) {
    if (earlier != 0)
      initial = op(initial, combine_totals(team, totals, earlier, op));
    return in_lanes::with_warp(team, [&](warp lanes) {
      return in_lanes::shift_scan(lanes, value, initial, op);
    });
  } else {
    if (earlier != 0)
      value = op(combine_totals(team, totals, earlier, op), value);
    return value;
  }
}

/// The first warp scans all the slots in place, a run of `Length` in each lane.
template <unsigned Length, class T, class Initial, class Op>
COHORT_DEVICE void rake_scan(warp lanes, T *slots,
                             [[maybe_unused]] Initial initial, Op &op) {
  uninitialized<T[Length]> run;
  T(&items)[Length] = run.value;
  run_layout<T, Length>::load(slots, lanes.rank(), items);
  T through = in_lanes::inclusive_scan(lanes, fold<Length>(items, op), op);
  COHORT_UNROLL
  for (unsigned i = 1; i < Length; ++i)
    items[i] = op(items[i - 1], items[i]);

  if constexpr (is_exclusive<Initial>) {
    T before = in_lanes::shift_scan(lanes, through, initial, op);
    COHORT_UNROLL
    for (unsigned i = Length - 1; i > 0; --i)
      items[i] = op(before, items[i - 1]);
    items[0] = before;
  } else {
    T before = in_lanes::from_below(lanes, through, 1);
    COHORT_UNROLL
    for (unsigned i = 0; i < Length; ++i)
      if (lanes.rank() != 0)
        items[i] = op(before, items[i]);
  }
  run_layout<T, Length>::store(slots, lanes.rank(), items);
}

struct raked_scan;

/// It needs no state: outside its two barriers, a slot has one user.
template <class Team, class T, class Initial, class Op>
COHORT_DEVICE T scan_by_raking(const Team &team, T value, Initial initial,
                               Op &op) {
  constexpr unsigned length = max_warps<Team>;
  T *slots = reserved_slots<raked_scan, T, Team::static_size>(team);
  T &own = slots[run_layout<T, length>::slot(team.rank())];
  own = value;
  access::barrier(team);
  if (team.rank() < warp_size)
    rake_scan<length>(warp{team}, slots, initial, op);
  access::barrier(team);
  return own;
}

template <class Team, class T, class Initial, class Op>
COHORT_DEVICE T scan(Team &team, T value, Initial initial, Op &op) {
  constexpr unsigned warps = max_warps<Team>;
  // Four totals are one load, and a longer run would take too many registers.
  if constexpr (rakes<Team, T, Op> && warps > 4 && warps * sizeof(T) <= 64)
    return scan_by_raking(team, value, initial, op);
  else if constexpr (warps == 1)
    return in_lanes::scan(warp{team}, value, initial, op);
  else
    return scan_by_warps(team, value, initial, op);
}

} // namespace in_team
} // namespace cohort::detail

#endif // COHORT_DETAIL_ALGORITHM_TEAM_SCAN_CUH
