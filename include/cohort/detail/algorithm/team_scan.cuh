// Scans over a block or a squad, by warps or by raking as in team_reduce.cuh.
// `initial` is a value for an exclusive scan, and `inclusive{}` otherwise.
#ifndef COHORT_DETAIL_ALGORITHM_TEAM_SCAN_CUH
#define COHORT_DETAIL_ALGORITHM_TEAM_SCAN_CUH

#include "team_reduce.cuh"

namespace cohort::detail {

struct inclusive {};

template <class Initial>
inline constexpr bool is_exclusive = !std::is_same_v<Initial, inclusive>;

/// The total of some ranks, which is part of a member's result if it `applies`.
template <class T> struct term {
  T value;
  bool applies;
};

/// Combines terms that are in rank order. It starts from the end that is sure
/// to be there: `initial`, or the member's own term.
template <class T, unsigned Count, class Initial, class Op>
COHORT_DEVICE T join(const term<T> (&terms)[Count],
                     [[maybe_unused]] Initial initial, Op &op) {
  if constexpr (is_exclusive<Initial>) {
    COHORT_UNROLL
    for (unsigned i = 0; i < Count; ++i)
      if (terms[i].applies)
        initial = op(initial, terms[i].value);
    return initial;
  } else {
    T result = terms[Count - 1].value;
    COHORT_UNROLL
    for (unsigned i = Count - 1; i > 0; --i)
      if (terms[i - 1].applies)
        result = op(terms[i - 1].value, result);
    return result;
  }
}

namespace in_lanes {

/// What a lane's result has from its own group, given the inclusive scan.
template <class Initial, class Group, class T>
COHORT_DEVICE term<T> own_term(const Group &group, T scanned) {
  if constexpr (is_exclusive<Initial>)
    return {from_below(group, scanned, 1).value, group.rank() != 0};
  else
    return {scanned, true};
}

template <class Group, class T, class Initial, class Op>
COHORT_DEVICE T scan(const Group &group, T value, Initial initial, Op &op) {
  term<T> terms[] = {
      own_term<Initial>(group, in_lanes::inclusive_scan(group, value, op))};
  return detail::join(terms, initial, op);
}

} // namespace in_lanes

namespace in_team {

template <class Team, class T, class Op>
COHORT_DEVICE term<T> earlier_warps(const Team &team, const T *totals, Op &op) {
  unsigned count = team.rank() / warp_size;
  if constexpr (has_identity<T, Op> && Team::static_size != dynamic &&
                Team::static_size % warp_size == 0)
    return {combine_padded(team, totals, count, op), true};
  else
    return {combine_totals(team, totals, greater(count, 1), op), count != 0};
}

template <class Team, class T, class Initial, class Op>
COHORT_DEVICE T scan_by_warps(Team &team, T value, Initial initial, Op &op) {
  T *totals = open_slots<T, max_warps<Team>>(team);
  value = in_lanes::with_warp(team, [&](warp lanes) {
    return in_lanes::inclusive_scan(lanes, value, op);
  });
  unsigned id = team.rank() / warp_size;
  if (team.rank() % warp_size == warp{team}.size() - 1)
    totals[id] = value;
  term<T> own = in_lanes::with_warp(team, [&](warp lanes) {
    return in_lanes::own_term<Initial>(lanes, value);
  });
  access::barrier(team);

  if constexpr (max_warps<Team> <= 4 && sizeof(T) == 4) {
    pack<T, 4> all = *reinterpret_cast<const pack<T, 4> *>(totals);
    term<T> terms[] = {{all.item[0], id > 0},
                       {all.item[1], id > 1},
                       {all.item[2], id > 2},
                       own};
    return detail::join(terms, initial, op);
  } else {
    term<T> terms[] = {earlier_warps(team, totals, op), own};
    return detail::join(terms, initial, op);
  }
}

/// Scans each `Span` lanes in rounds of three shuffles, which overlap. That is
/// quicker for a warp that the others are waiting for.
template <unsigned Span, class T, class Op>
COHORT_DEVICE T scan_in_few_rounds(warp lanes, T value, Op &op) {
  COHORT_UNROLL
  for (unsigned step = 1; step < Span; step *= 4) {
    T start = value;
    COHORT_UNROLL
    for (unsigned distance = step; distance < lesser(4 * step, Span);
         distance += step) {
      T below = in_lanes::from_below(lanes, start, distance).value;
      if (lanes.rank() % Span >= distance)
        value = op(below, value);
    }
  }
  return value;
}

/// Scans run number `run` in place, shifted up by one if `Shift`, and returns
/// its total.
template <unsigned Length, bool Shift, class T, class Op>
COHORT_DEVICE T scan_run(T *slots, unsigned run, Op &op) {
  uninitialized<T[Length]> storage;
  T(&items)[Length] = storage.value;
  run_layout<T, Length>::load(slots, run, items);
  T total = fold<Length>(items, op);
  COHORT_UNROLL
  for (unsigned i = 1; i < Length; ++i)
    items[i] = op(items[i - 1], items[i]);
  if constexpr (Shift) {
    COHORT_UNROLL
    for (unsigned i = Length - 1; i > 0; --i)
      items[i] = items[i - 1];
  }
  run_layout<T, Length>::store(slots, run, items);
  return total;
}

struct raked_scan;

/// It needs no state: outside its two barriers a slot has one user, and the
/// totals are only read.
template <class Team, class T, class Initial, class Op>
COHORT_DEVICE T scan_by_raking(const Team &team, T value, Initial initial,
                               Op &op) {
  constexpr unsigned length = max_warps<Team>;
  // In a small team, the readers join the two halves: it saves a round.
  constexpr unsigned span = length <= 8 ? warp_size / 2 : warp_size;
  T *slots = reserved_slots<raked_scan, T, Team::static_size + warp_size>(team);
  T *totals = slots + Team::static_size;

  unsigned rank = team.rank();
  T &own = slots[run_layout<T, length>::slot(rank)];
  own = value;
  access::barrier(team);
  if (rank < warp_size)
    totals[rank] = scan_in_few_rounds<span>(
        warp{team}, scan_run<length, is_exclusive<Initial>>(slots, rank, op),
        op);
  access::barrier(team);

  unsigned run = rank / length;
  term<T> terms[] = {{totals[span - 1], span < warp_size && run >= span},
                     {totals[(run - 1) % warp_size], run % span != 0},
                     {own, rank % length != 0}};
  return detail::join(terms, initial, op);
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
