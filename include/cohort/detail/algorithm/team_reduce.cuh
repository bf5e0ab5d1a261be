// Reductions over a block or a squad, in one of three ways.
//
// By warps: each warp reduces itself, and after a barrier combines the totals.
// This takes any type and size, and is the faster way with redux.sync.
//
// By raking: all threads store their values, and one warp reduces them. Five
// shuffles in every warp cost more than the second barrier that this way needs.
//
// By atomics: each warp reduces itself, and adds its total to a slot of every
// warp. It suits a view, which pays for two barriers anyway.
#ifndef COHORT_DETAIL_ALGORITHM_TEAM_REDUCE_CUH
#define COHORT_DETAIL_ALGORITHM_TEAM_REDUCE_CUH

#include "lanes.cuh"
#include "scratch.cuh"

namespace cohort::detail::in_team {

template <class Team>
inline constexpr unsigned max_warps = ceil_div(Team::max_size(), warp_size);

/// Raking keeps arrays of its own, so it does not suit scratch that was lent.
template <class Team, class T, class Op>
inline constexpr bool suits_raking = (sizeof(T) == 4 || sizeof(T) == 8) &&
                                     !has_redux<T, Op> && lent_bytes<Team> == 0;

COHORT_HOST_DEVICE constexpr bool is_raking_size(unsigned size) {
  return size >= 4 * warp_size && size % warp_size == 0;
}

template <class Team, class T, class Op>
inline constexpr bool rakes =
    suits_raking<Team, T, Op> && is_raking_size(Team::static_size);

/// In a small team, some collectives are quicker with one warp raking than with
/// a redux.sync in each.
template <class Team, class T>
inline constexpr bool rakes_words =
    is_word<T> && lent_bytes<Team> == 0 && is_raking_size(Team::static_size) &&
    Team::static_size <= 8 * warp_size;

/// The caller's warp, where that is known to be whole.
template <class Team>
COHORT_DEVICE in_lanes::full_run<warp_size> whole_warp(const Team &team) {
  return {team.rank() % warp_size};
}

/// Folds run number `run` of slots in the `run_layout`.
template <unsigned Length, class T, class Op>
COHORT_DEVICE T fold_run(const T *slots, unsigned run, Op &op) {
  uninitialized<T[Length]> items;
  run_layout<T, Length>::load(slots, run, items.value);
  return fold<Length>(items.value, op);
}

/// Folds a few slots. Banks are padded, so the loads can be whole packs.
template <unsigned Count, class T, class Op>
COHORT_DEVICE T fold_few(const T *slots, Op &op) {
  constexpr unsigned padded = round_up(Count, per_vector<T>);
  uninitialized<T[padded]> items;
  run_layout<T, padded>::load(slots, 0, items.value);
  return fold<Count>(items.value, op);
}

/// Each run of `Span` lanes of a whole warp reduces into its first. The
/// shuffles of a round overlap, so fewer and wider rounds are quicker for a
/// warp that the others are waiting for.
template <unsigned Span, unsigned Step = 1, class Lanes, class T, class Op>
COHORT_DEVICE T reduce_in_few_rounds(Lanes lanes, T value, Op &op) {
  if constexpr (Step == Span) {
    return value;
  } else if constexpr (sizeof(T) <= 4 && 4 * Step <= Span) {
    T four[] = {value, in_lanes::from_above(lanes, value, Step),
                in_lanes::from_above(lanes, value, 2 * Step),
                in_lanes::from_above(lanes, value, 3 * Step)};
    return reduce_in_few_rounds<Span, 4 * Step>(lanes, fold<4>(four, op), op);
  } else {
    value = op(value, in_lanes::from_above(lanes, value, Step));
    return reduce_in_few_rounds<Span, 2 * Step>(lanes, value, op);
  }
}

/// How the first warp shares out the slots of a reduction by raking.
template <class Team, class T, class Op> struct rake {
  static constexpr unsigned length = Team::static_size / warp_size;
  using layout = run_layout<T, length>;

  COHORT_DEVICE static unsigned slot(unsigned rank) {
    return is_commutative<T, Op> ? rank : layout::slot(rank);
  }

  /// Where order is free, lanes take packs in turn, at constant offsets.
  COHORT_DEVICE static T fold_share(const T *slots, unsigned lane, Op &op) {
    if constexpr (is_commutative<T, Op>) {
      T parts[length / layout::width];
      COHORT_UNROLL
      for (unsigned i = 0; i < length / layout::width; ++i)
        parts[i] = fold_run<layout::width>(
            slots + i * warp_size * layout::width, lane, op);
      return fold<length / layout::width>(parts, op);
    } else {
      return fold_run<length>(slots, lane, op);
    }
  }
};

/// The same for a size that only run time knows, and an operator that commutes.
template <class T, class Op> struct dynamic_rake {
  unsigned size;

  COHORT_DEVICE static unsigned slot(unsigned rank) { return rank; }

  COHORT_DEVICE T fold_share(const T *slots, unsigned lane, Op &op) const {
    constexpr unsigned width = per_vector<T>;
    T total = fold_run<width>(slots, lane, op);
    COHORT_UNROLL
    for (unsigned i = warp_size; i < max_block_size / width; i += warp_size)
      if (lane + i < size / width)
        total = op(total, fold_run<width>(slots + i * width, lane, op));
    return total;
  }
};

/// As `combine_totals`, for whole warps, and for a `count` of 0 too.
template <class Team, class T, class Op>
COHORT_DEVICE T combine_padded(const Team &team, const T *totals,
                               unsigned count, Op &op) {
  auto lanes = whole_warp(team);
  if constexpr (has_redux<T, Op>) {
    unsigned at = lanes.rank();
    return redux(all_lanes, at < count ? totals[at] : identity<T>(op), op);
  } else {
    constexpr unsigned most = bit_ceil(max_warps<Team>);
    unsigned at = lanes.rank() % most;
    return in_lanes::butterfly<most>(
        lanes, at < count ? totals[at] : identity<T>(op), op);
  }
}

/// For a few totals, and for a partial warp, which has too few lanes for a
/// tree.
template <class Team, class T, class Op>
COHORT_DEVICE T fold_in_turn(const T *totals, unsigned count, Op &op) {
  T result = totals[0];
  if constexpr (Team::static_size == dynamic) {
    // A short loop keeps the path of whole warps short.
    COHORT_NO_UNROLL
    for (unsigned i = 1; i < count; ++i)
      result = op(result, totals[i]);
  } else {
    for (unsigned i = 1; i < count; ++i)
      result = op(result, totals[i]);
  }
  return result;
}

/// Every lane of a warp gets the first `count` of the warps' totals, combined.
/// `count` is at least 1. Warps that pass the same count get the same bits.
template <class Team, class T, class Op>
COHORT_DEVICE T combine_totals(const Team &team, const T *totals,
                               unsigned count, Op &op) {
  constexpr unsigned most = max_warps<Team>;
  if constexpr (has_redux<T, Op> && Team::static_size == dynamic) {
    // Whole warps then take no branch before their redux.sync.
    T result = combine_padded(team, totals, count, op);
    return COHORT_LIKELY(team.size() % warp_size == 0)
               ? result
               : fold_in_turn<Team>(totals, count, op);
  } else if ((most <= 4 && !has_redux<T, Op>) ||
             !COHORT_LIKELY(team.size() % warp_size == 0)) {
    return fold_in_turn<Team>(totals, count, op);
  } else if constexpr (has_identity<T, Op>) {
    return combine_padded(team, totals, count, op);
  } else {
    auto lanes = whole_warp(team);
    T mine = totals[lesser(lanes.rank(), count - 1)];
    return in_lanes::from(
        lanes, in_lanes::reduce_first<most>(lanes, mine, count, op), 0);
  }
}

template <class Team, class T, class Op>
COHORT_DEVICE void store_total(const Team &team, T *totals, T value, Op &op) {
  T total = in_lanes::reduce(warp{team}, value, op);
  if (team.rank() % warp_size == 0)
    totals[team.rank() / warp_size] = total;
}

/// Leaves each warp's total in shared memory, for all to read.
template <class Team, class T, class Op>
COHORT_DEVICE const T *publish_totals(Team &team, T value, Op &op) {
  T *totals = open_slots<T, max_warps<Team>>(team);
  in_team::store_total(team, totals, value, op);
  access::barrier(team);
  return totals;
}

/// Every member gets the totals of all the warps, combined.
template <class Team, class T, class Op>
COHORT_DEVICE T combine_all(const Team &team, const T *totals, Op &op) {
  constexpr unsigned few = has_redux<T, Op> ? (is_word<T> ? 7 : 1)
                           : sizeof(T) <= 4 ? 16
                                            : 4;
  if constexpr (max_warps<Team> <= few) {
    return fold_few<max_warps<Team>>(totals, op);
  } else if constexpr (has_redux<T, Op> && is_word<T> &&
                       Team::static_size == 8 * warp_size) {
    // A load of four totals and a shuffle beat a second redux.sync.
    return in_lanes::butterfly<2>(whole_warp(team),
                                  fold_run<4>(totals, team.rank() % 2, op), op);
  } else {
    return combine_totals(team, totals, ceil_div(team.size(), warp_size), op);
  }
}

/// The result is in rank 0.
template <class Team, class T, class Op>
COHORT_DEVICE T reduce(Team &team, T value, Op &op) {
  if constexpr (max_warps<Team> == 1) {
    return in_lanes::reduce(warp{team}, value, op);
  } else if constexpr (rakes<Team, T, Op> || rakes_words<Team, T>) {
    using plan = rake<Team, T, Op>;
    T *slots = open_slots<T, Team::static_size>(team);
    slots[plan::slot(team.rank())] = value;
    access::barrier(team);
    if (team.rank() < warp_size) {
      value = plan::fold_share(slots, team.rank(), op);
      if constexpr (has_redux<T, Op>)
        value = redux(all_lanes, value, op);
      else
        value = reduce_in_few_rounds<warp_size>(whole_warp(team), value, op);
    }
    return value;
  } else if constexpr (max_warps<Team> * sizeof(T) <= 4 * vector_bytes &&
                       Team::static_size != dynamic) {
    const T *totals = publish_totals(team, value, op);
    if (team.rank() < warp_size)
      value = fold_few<max_warps<Team>>(totals, op);
    return value;
  } else if constexpr (has_redux<T, Op> &&
                       Team::static_size == max_block_size) {
    T *totals = open_slots<T, warp_size>(team);
    value = redux(all_lanes, value, op);
    if (team.rank() % warp_size == 0)
      totals[team.rank() / warp_size] = value;
    access::barrier(team);
    if (team.rank() < warp_size)
      value = redux(all_lanes, totals[team.rank()], op);
    return value;
  } else {
    const T *totals = publish_totals(team, value, op);
    if (team.rank() < warp_size)
      value =
          combine_totals(team, totals, ceil_div(team.size(), warp_size), op);
    return value;
  }
}

template <unsigned Warp> struct raked_values;
template <unsigned Warp> struct raked_totals;

/// An all-reduce in three steps, with a barrier after each of the first two. It
/// needs no state: each barrier ends the reads of one array. Warp number `Warp`
/// rakes, so that several can share their barriers. It stops at `Parts` totals,
/// which each member gets with one load: that is quicker than more shuffles.
template <unsigned Warp, class Team, class T, class Rake,
          unsigned Parts = per_vector<T>>
class raked_all_reduce {
  static constexpr unsigned part_lanes = warp_size / Parts;

public:
  COHORT_DEVICE static void store(const Team &team, T value) {
    slots(team)[Rake::slot(team.rank())] = value;
  }

  template <class Op>
  COHORT_DEVICE static void rake(const Team &team, Op &op, Rake plan = {}) {
    unsigned lane = team.rank() - Warp % max_warps<Team> * warp_size;
    if (lane < warp_size) {
      T total = reduce_in_few_rounds<part_lanes>(
          whole_warp(team), plan.fold_share(slots(team), lane, op), op);
      if (lane % part_lanes == 0)
        totals(team)[lane / part_lanes] = total;
    }
  }

  template <class Op> COHORT_DEVICE static T result(const Team &team, Op &op) {
    return fold_run<Parts>(totals(team), 0, op);
  }

private:
  COHORT_DEVICE static T *slots(const Team &team) {
    return reserved_slots<raked_values<Warp>, T, Team::max_size()>(team);
  }
  COHORT_DEVICE static T *totals(const Team &team) {
    return reserved_slots<raked_totals<Warp>, T, Parts>(team);
  }
};

template <class Team, class T, class Op, class Rake>
COHORT_DEVICE T all_reduce_by_raking(const Team &team, T value, Op &op,
                                     Rake plan) {
  using steps = raked_all_reduce<0, Team, T, Rake>;
  steps::store(team, value);
  access::barrier(team);
  steps::rake(team, op, plan);
  access::barrier(team);
  return steps::result(team, op);
}

template <class T, class Op>
COHORT_DEVICE void apply_atomically(T *to, T value, Op) {
  if constexpr (meta::is_same_v<Op, minimum>)
    atomicMin(to, value);
  else if constexpr (meta::is_same_v<Op, maximum>)
    atomicMax(to, value);
  else if constexpr (meta::is_same_v<Op, sum>)
    atomicAdd(to, value);
  else if constexpr (meta::is_same_v<Op, bit_and>)
    atomicAnd(to, value);
  else if constexpr (meta::is_same_v<Op, bit_or>)
    atomicOr(to, value);
  else
    atomicXor(to, value);
}

struct atomic_totals;

/// It needs no state: outside its two barriers, a warp's slot has no other user
/// and the last slot is only read.
template <class Team, class T, class Op>
COHORT_DEVICE T all_reduce_by_atomics(const Team &team, T value, Op &op) {
  // To leave lanes out would take a branch, so each has a slot to update.
  T *totals = reserved_slots<atomic_totals, T, warp_size + 1>(team);
  unsigned rank = team.rank();
  T *own = totals + rank / warp_size;
  value = redux(all_lanes, value, op);
  __syncwarp();
  if (rank % warp_size == 0)
    *own = identity<T>(op);
  access::barrier(team);
  if constexpr (Team::static_size != dynamic &&
                Team::static_size % warp_size == 0) {
    apply_atomically(totals + rank % warp_size, value, op);
    access::barrier(team);
    return *own;
  } else {
    // The last warp may have too few lanes, so its total goes in the last slot.
    unsigned last = team.size() - 1;
    bool is_last = rank / warp_size == last / warp_size;
    apply_atomically(totals + rank % warp_size,
                     is_last ? identity<T>(op) : value, op);
    if (rank == last)
      totals[warp_size] = value;
    access::barrier(team);
    return op(*own, totals[warp_size]);
  }
}

/// Up to four totals are one load, which is quicker still. A handle gains only
/// at eight, between the sizes that suit loads and a second redux.sync.
template <class Team, class T, class Op>
inline constexpr bool suits_atomics =
    has_redux<T, Op> && is_word<T> && lent_bytes<Team> == 0 &&
    (has_state<Team> ? Team::static_size == 8 * warp_size
                     : max_warps<Team> > 4);

template <class Team, class T, class Op>
COHORT_DEVICE T all_reduce(Team &team, T value, Op &op) {
  if constexpr (max_warps<Team> == 1) {
    return in_lanes::all_reduce(warp{team}, value, op);
  } else if constexpr (rakes<Team, T, Op>) {
    return all_reduce_by_raking(team, value, op, rake<Team, T, Op>{});
  } else if constexpr (suits_atomics<Team, T, Op>) {
    return all_reduce_by_atomics(team, value, op);
  } else {
    if constexpr (Team::static_size == dynamic && suits_raking<Team, T, Op> &&
                  is_commutative<T, Op>)
      if (is_raking_size(team.size()))
        return all_reduce_by_raking(team, value, op,
                                    dynamic_rake<T, Op>{team.size()});
    return combine_all(team, publish_totals(team, value, op), op);
  }
}

/// Everyone gets what `make` returns in the one thread where `is_source` holds.
template <class T, class Team, class Make>
COHORT_DEVICE T share(Team &team, bool is_source, Make &make) {
  T *slot = open_slots<T, 1>(team);
  if (is_source)
    *slot = make();
  access::barrier(team);
  return *slot;
}

} // namespace cohort::detail::in_team

#endif // COHORT_DETAIL_ALGORITHM_TEAM_REDUCE_CUH
