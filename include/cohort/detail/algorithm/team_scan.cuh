// Scans over a block or a squad, by warps or by raking as in team_reduce.cuh.
#ifndef COHORT_DETAIL_ALGORITHM_TEAM_SCAN_CUH
#define COHORT_DETAIL_ALGORITHM_TEAM_SCAN_CUH

#include "team_reduce.cuh"

namespace cohort::detail::in_team {

template <class Team, class T, class Op>
COHORT_DEVICE term<T> earlier_warps(const Team &team, const T *totals, Op &op) {
  unsigned count = team.rank() / warp_size;
  if constexpr (has_identity<T, Op> && Team::static_size != dynamic &&
                Team::static_size % warp_size == 0)
    return {combine_padded(team, totals, count, op), true};
  else
    return {combine_totals(team, totals, greater(count, 1), op), count != 0};
}

template <bool WithTotal, class Team, class T, class Initial, class Op>
COHORT_DEVICE scanned<T> scan_by_warps(Team &team, T value, Initial initial,
                                       Op &op) {
  T *totals = open_slots<T, max_warps<Team>>(team);
  warp lanes{team};
  // In a small team, a loop would work the index out again for each call.
  T *own_total =
      totals + (max_warps<Team> <= 4 ? opaque(lanes.id()) : lanes.id());
  value = in_lanes::inclusive_scan(lanes, value, op);
  if (lanes.rank() == lanes.size() - 1)
    *own_total = value;
  term<T> own = in_lanes::own_term<Initial>(lanes, value);
  access::barrier(team);

  if constexpr (max_warps<Team> <= 4 && sizeof(T) == 4) {
    pack<T, 4> all = *reinterpret_cast<const pack<T, 4> *>(totals);
    term<T> terms[] = {{all.item[0], lanes.id() > 0},
                       {all.item[1], lanes.id() > 1},
                       {all.item[2], lanes.id() > 2},
                       own};
    if constexpr (WithTotal)
      value = fold<max_warps<Team>>(all.item, op);
    return {detail::join(terms, initial, op), value};
  } else if constexpr (WithTotal && !has_redux<T, Op> &&
                       Team::static_size != dynamic &&
                       Team::static_size % warp_size == 0) {
    // One scan of the totals is cheaper than two reductions.
    constexpr unsigned last = max_warps<Team> - 1;
    constexpr unsigned width = bit_ceil(last + 1);
    in_lanes::full_run<width> few{team.rank() % width};
    T through =
        in_lanes::inclusive_scan(few, totals[lesser(few.rank(), last)], op);
    term<T> terms[] = {
        {in_lanes::from(few, through, lanes.id() - 1), lanes.id() != 0}, own};
    return {detail::join(terms, initial, op),
            in_lanes::from(few, through, last)};
  } else if constexpr (WithTotal && has_redux<T, Op> &&
                       Team::static_size != dynamic &&
                       Team::static_size % warp_size == 0) {
    // One load serves both reductions.
    T none = identity<T>(op);
    T mine = lanes.rank() < lanes.count() ? totals[lanes.rank()] : none;
    T earlier = detail::select(lanes.rank() < lanes.id(), mine, none);
    term<T> terms[] = {{redux(all_lanes, earlier, op), true}, own};
    return {detail::join(terms, initial, op), redux(all_lanes, mine, op)};
  } else {
    term<T> terms[] = {earlier_warps(team, totals, op), own};
    if constexpr (WithTotal)
      value = combine_totals(team, totals, lanes.count(), op);
    return {detail::join(terms, initial, op), value};
  }
}

/// Combines the values of the six lanes at distances `First`, `First + Step`
/// and so on below the caller, as far as there are any.
template <unsigned First, unsigned Step, class Lanes, class T, class Op>
COHORT_DEVICE T combine_six_below(Lanes lanes, T value, Op &op) {
  constexpr unsigned count = 6;
  uninitialized<term<T>[count]> terms;
  COHORT_UNROLL
  for (unsigned i = 0; i < count; ++i) {
    unsigned distance = First + i * Step;
    ptx::shuffled<T> below{value, true};
    if (distance != 0)
      below = in_lanes::from_below(lanes, value, distance);
    // After a round that starts at 1, lane 0 has the identity or nothing.
    if (First == 0 && !has_identity<T, Op>)
      below.in_range = lanes.rank() > distance;
    terms.value[count - 1 - i] = {below.value, below.in_range};
  }
  if constexpr (has_redux<T, Op> && is_word<T> && First == 0) {
    // One predicated instruction for each, as in `in_lanes::inclusive_scan`.
    COHORT_UNROLL
    for (unsigned i = count - 1; i-- > 0;) {
      T combined = detail::opaque<T>(op(terms.value[i].value, value));
      value = terms.value[i].applies ? combined : value;
    }
    return value;
  } else if constexpr (has_identity<T, Op>) {
    T values[count];
    COHORT_UNROLL
    for (unsigned i = 0; i < count; ++i)
      values[i] = detail::select(terms.value[i].applies, terms.value[i].value,
                                 identity<T>(op));
    return fold<count>(values, op);
  } else {
    return detail::join(terms.value, inclusive{}, op);
  }
}

/// The total of the lanes below the caller in a whole warp, in two rounds of
/// shuffles that overlap. Lane 0 gets the identity, if there is one.
template <class Lanes, class T, class Op>
COHORT_DEVICE term<T> lanes_below(Lanes lanes, T value, Op &op) {
  // To take the caller's own value in, and out again, saves a shuffle.
  constexpr bool subtracts = is_word<T> && meta::is_same_v<Op, sum>;
  T nearest = combine_six_below<subtracts ? 0 : 1, 1>(lanes, value, op);
  T total = combine_six_below<0, 6>(lanes, nearest, op);
  if constexpr (subtracts)
    total = static_cast<T>(static_cast<unsigned>(total) -
                           static_cast<unsigned>(value));
  return {total, has_identity<T, Op> || lanes.rank() != 0};
}

/// A whole warp scans slots in place, of which the caller's are run number
/// `run`. The last lane gets their total. An `Exclusive` scan starts with the
/// identity, if there is one.
template <unsigned Length, bool Exclusive, class Lanes, class T, class Op>
COHORT_DEVICE T scan_runs(Lanes lanes, T *slots, unsigned run, Op &op) {
  uninitialized<T[Length]> storage;
  T(&items)[Length] = storage.value;
  run_layout<T, Length>::load(slots, run, items);
  T total = fold<Length>(items, op);
  term<T> before = lanes_below(lanes, total, op);
  COHORT_UNROLL
  for (unsigned i = 1; i < Length; ++i)
    items[i] = op(items[i - 1], items[i]);

  COHORT_UNROLL
  for (unsigned i = Length; i-- > Exclusive;) {
    items[i] = items[i - Exclusive];
    if (before.applies)
      items[i] = op(before.value, items[i]);
  }
  if constexpr (Exclusive)
    items[0] = before.value;
  run_layout<T, Length>::store(slots, run, items);
  return op(before.value, total);
}

/// How many warps rake a scan, each an equal section of the team. A lane's run
/// of more than 8 slots takes many registers.
COHORT_HOST_DEVICE constexpr unsigned scan_sections(unsigned warps) {
  unsigned sections = ceil_div(warps, 8);
  return warps % sections == 0 ? sections : 1;
}

struct raked_scan;

/// It needs no state: outside its two barriers a slot has one user, and the
/// totals are only read.
template <bool WithTotal, class Team, class T, class Initial, class Op>
COHORT_DEVICE scanned<T> scan_by_raking(const Team &team, T value,
                                        Initial initial, Op &op) {
  constexpr unsigned sections = scan_sections(max_warps<Team>);
  constexpr unsigned length = max_warps<Team> / sections;
  constexpr unsigned section_size = length * warp_size;
  T *slots = reserved_slots<raked_scan, T, Team::static_size + sections>(team);
  T *totals = slots + Team::static_size;

  unsigned rank = team.rank();
  T &own = slots[run_layout<T, length>::slot(rank)];
  own = value;
  access::barrier(team);
  if (rank < sections * warp_size) {
    T total = scan_runs<length, is_exclusive<Initial>>(whole_warp(team), slots,
                                                       rank, op);
    if ((WithTotal || sections > 1) && rank % warp_size == warp_size - 1)
      totals[rank / warp_size] = total;
  }
  access::barrier(team);

  uninitialized<T[sections]> all;
  if constexpr (WithTotal || sections > 1)
    run_layout<T, sections>::load(totals, 0, all.value);
  uninitialized<term<T>[sections]> terms;
  COHORT_UNROLL
  for (unsigned i = 1; i < sections; ++i)
    terms.value[i - 1] = {all.value[i - 1], rank >= i * section_size};
  terms.value[sections - 1] = {own, !is_exclusive<Initial> ||
                                        has_identity<T, Op> ||
                                        rank % section_size != 0};
  if constexpr (WithTotal)
    value = fold<sections>(all.value, op);
  return {detail::join(terms.value, initial, op), value};
}

/// Raking leaves the members the least arithmetic, so in a small team words
/// rake too if each member has `FewItems` to work on.
template <bool FewItems, class Team, class T, class Op>
COHORT_HOST_DEVICE constexpr bool scans_by_raking() {
  constexpr unsigned warps = max_warps<Team>;
  // Up to four totals are one load, and the slots are kept to 2 KiB.
  return (rakes<Team, T, Op> && warps > 4 && warps * sizeof(T) <= 64) ||
         (FewItems && rakes_words<Team, T>);
}

template <bool WithTotal, bool FewItems = false, class Team, class T,
          class Initial, class Op>
COHORT_DEVICE scanned<T> scan(Team &team, T value, Initial initial, Op &op) {
  if constexpr (scans_by_raking<FewItems, Team, T, Op>())
    return scan_by_raking<WithTotal>(team, value, initial, op);
  else if constexpr (max_warps<Team> == 1)
    return in_lanes::scan<WithTotal>(warp{team}, value, initial, op);
  else
    return scan_by_warps<WithTotal>(team, value, initial, op);
}

} // namespace cohort::detail::in_team

#endif // COHORT_DETAIL_ALGORITHM_TEAM_SCAN_CUH
