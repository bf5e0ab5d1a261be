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

  // With an identity, the first warp needs no branch of its own.
  constexpr bool pads = has_identity<T, Op> && Team::static_size != dynamic &&
                        Team::static_size % warp_size == 0;
  if constexpr (is_exclusive<Initial>) {
    if constexpr (pads)
      initial = op(initial, combine_padded(team, totals, earlier, op));
    else if (earlier != 0)
      initial = op(initial, combine_totals(team, totals, earlier, op));
    return in_lanes::with_warp(team, [&](warp lanes) {
      return in_lanes::shift_scan(lanes, value, initial, op);
    });
  } else {
    if constexpr (pads)
      value = op(combine_padded(team, totals, earlier, op), value);
    else if (earlier != 0)
      value = op(combine_totals(team, totals, earlier, op), value);
    return value;
  }
}

/// Each lane of the first warp scans a run of `Length` slots in place, shifted
/// up by one if `Shift`. `totals` gets the scan of the runs.
template <unsigned Length, bool Shift, class T, class Op>
COHORT_DEVICE void rake_scan(warp lanes, T *slots, T *totals, Op &op) {
  uninitialized<T[Length]> run;
  T(&items)[Length] = run.value;
  run_layout<T, Length>::load(slots, lanes.rank(), items);
  T total = fold<Length>(items, op);
  COHORT_UNROLL
  for (unsigned i = 1; i < Length; ++i)
    items[i] = op(items[i - 1], items[i]);
  if constexpr (Shift) {
    COHORT_UNROLL
    for (unsigned i = Length - 1; i > 0; --i)
      items[i] = items[i - 1];
  }
  run_layout<T, Length>::store(slots, lanes.rank(), items);
  totals[lanes.rank()] = in_lanes::inclusive_scan(lanes, total, op);
}

struct scanned_values;
struct scanned_totals;

/// It needs no state: outside its two barriers a slot has one user, and the
/// totals are only read.
template <class Team, class T, class Initial, class Op>
COHORT_DEVICE T scan_by_raking(const Team &team, T value,
                               [[maybe_unused]] Initial initial, Op &op) {
  constexpr unsigned length = max_warps<Team>;
  T *slots = reserved_slots<scanned_values, T, Team::static_size>(team);
  T *totals = reserved_slots<scanned_totals, T, warp_size>(team);
  T &own = slots[run_layout<T, length>::slot(team.rank())];
  own = value;
  access::barrier(team);
  if (team.rank() < warp_size)
    rake_scan<length, is_exclusive<Initial>>(warp{team}, slots, totals, op);
  access::barrier(team);

  unsigned run = team.rank() / length;
  value = own;
  if constexpr (is_exclusive<Initial>) {
    if (run != 0)
      initial = op(initial, totals[run - 1]);
    if (team.rank() % length != 0)
      initial = op(initial, value);
    return initial;
  } else {
    if (run != 0)
      value = op(totals[run - 1], value);
    return value;
  }
}

template <class Team, class T, class Initial, class Op>
COHORT_DEVICE T scan(Team &team, T value, Initial initial, Op &op) {
  constexpr unsigned warps = max_warps<Team>;
  // Four totals are one load, and a longer run would take too many registers.
  if constexpr (rakes<Team, T, Op> && warps > 4 &&
                warps * sizeof(T) <= 64)
    return scan_by_raking(team, value, initial, op);
  else if constexpr (warps == 1)
    return in_lanes::scan(warp{team}, value, initial, op);
  else
    return scan_by_warps(team, value, initial, op);
}

} // namespace in_team
} // namespace cohort::detail

#endif // COHORT_DETAIL_ALGORITHM_TEAM_SCAN_CUH
