// Choosing the best k of a group's items without sorting them.
//
// Numbers become unsigned keys, the greater the better. The range that holds
// the k-th best key is then narrowed by counting, until it sets k items apart.
#ifndef COHORT_TOP_K_CUH
#define COHORT_TOP_K_CUH

#include "cohort.cuh"
#include "detail/algorithm/flags.cuh"

namespace cohort {
namespace detail {

template <class T>
using key_type =
    meta::conditional_t<sizeof(T) <= 4, unsigned, unsigned long long>;

/// Maps numbers to keys and back. A NaN gets a worse key than any number.
template <class T, class Op> class ranking {
  using key = key_type<T>;
  static constexpr unsigned bits = 8 * sizeof(key);
  static constexpr unsigned padding = bits - 8 * sizeof(T);
  static constexpr key sign = T(-1) < T(1) ? key{1} << (bits - 1) : 0;
  static constexpr key flip = meta::is_same_v<Op, maximum> ? 0 : ~key{0};
  /// The NaNs lie beyond both infinities. Adding this wraps those at the top
  /// round.
  static constexpr key nans = (key{1} << (bits == 32 ? 23 : 52)) - 1;

  COHORT_DEVICE static key spread_top_bit(key word) {
    return key{0} - (word >> (bits - 1));
  }

public:
  COHORT_DEVICE static key to_key(T value) {
    if constexpr (meta::is_floating_point_v<T>) {
      key word = bit_cast<key>(value);
      return opaque((word ^ (spread_top_bit(word) | sign) ^ flip) + nans);
    } else {
      return static_cast<key>(value) << padding ^ sign ^ flip;
    }
  }

  COHORT_DEVICE static T to_value(key word) {
    if constexpr (meta::is_floating_point_v<T>) {
      // Given a plain subtraction, the compiler would keep each key in two
      // registers, from before and after the addition.
      key inverse = opaque(nans - 1 - word) ^ flip;
      return bit_cast<T>(~inverse ^ (spread_top_bit(inverse) | sign));
    } else {
      return static_cast<T>((word ^ sign ^ flip) >> padding);
    }
  }
};

/// The chosen keys are all those above `high`, and `ties` of those from `low`
/// to `high`. Unless those are too many, they are all those from `low` up.
template <class Key> struct cut {
  Key low;
  Key high;
  unsigned ties;
  bool too_many = true;
};

/// For any group: one reduction for each bit.
template <class Group, class Key, unsigned Count>
COHORT_DEVICE cut<Key> cut_by_bits(Group &group, const Key (&keys)[Count],
                                   unsigned k) {
  cut<Key> found{0, ~Key{0}, k};
  sum op;
  COHORT_NO_UNROLL
  for (Key bit = ~(~Key{0} >> 1); bit != 0; bit >>= 1) {
    unsigned own = 0;
    COHORT_UNROLL
    for (unsigned i = 0; i < Count; ++i)
      own += keys[i] - (found.low | bit) < bit;
    unsigned upper =
        contract::uniform(group, reduce_over<true>(group, own, op));
    if (upper == found.ties)
      return {found.low | bit, found.high, upper, false};
    if (upper > found.ties)
      found.low |= bit;
    else
      found = {found.low, found.high & ~bit, found.ties - upper};
  }
  return found;
}

inline constexpr unsigned bin_count = 256;

struct chosen_bin {
  unsigned number;
  unsigned ties;  ///< How many of its keys are wanted.
  unsigned count; ///< How many it has.
};

/// A whole warp finds the bin of the `wanted`-th best key. The best bin is
/// first.
template <class Lanes>
COHORT_DEVICE chosen_bin find_bin(Lanes lanes, const unsigned *counts,
                                  unsigned wanted) {
  constexpr unsigned each = bin_count / warp_size;
  sum op;
  unsigned total =
      in_team::fold_run<each / 2>(counts, 2 * lanes.rank(), op) +
      in_team::fold_run<each / 2>(counts, 2 * lanes.rank() + 1, op);
  unsigned through = in_lanes::inclusive_scan(lanes, total, op);
  unsigned run = __popc(__ballot_sync(all_lanes, through < wanted));
  wanted -= in_lanes::from(lanes, through - total, run);

  // Every `each` lanes now search that lane's counts.
  in_lanes::full_run<each> few{lanes.rank() % each};
  unsigned count = counts[run * each + few.rank()];
  through = in_lanes::inclusive_scan(few, count, op);
  unsigned place =
      __popc(__ballot_sync(all_lanes, through < wanted)) / (warp_size / each);
  return {run * each + place,
          wanted - in_lanes::from(few, through - count, place),
          in_lanes::from(few, count, place)};
}

/// The range starts at the best key, and need go no lower than the worst of the
/// members' bests. If k exceeds the members that is a guess, which for keys in
/// no order is good up to about three times as many.
template <class Team, class Key, unsigned Count>
COHORT_DEVICE cut<Key> first_range(Team &team, const Key (&keys)[Count],
                                   unsigned k) {
  if (k > 3 * Team::static_size)
    return {0, ~Key{0}, k};
  maximum op;
  Key high = fold<Count>(keys, op);
  Key low = high;
  cohort::all_reduce_each(team, reduced_by{low, minimum{}},
                          reduced_by{high, op});
  return {low, high, k};
}

/// For a team of whole warps: each histogram of the range takes 8 bits off it.
template <class Team, class Key, unsigned Count>
COHORT_DEVICE cut<Key> cut_by_bins(Team &team, const Key (&keys)[Count],
                                   unsigned k) {
  cut<Key> found = detail::first_range(team, keys, k);
  // The range is widened to whole bins, and kept from reaching below 0.
  unsigned shift =
      64 -
      __clzll(static_cast<long long>((found.high - found.low) / bin_count));
  auto bins = static_cast<unsigned>((found.high - found.low) >> shift) + 1;
  found.high = greater(found.high, (Key{bins} << shift) - 1);

  // Each histogram has one more bin for the keys out of range, which saves a
  // branch.
  constexpr unsigned stride = bin_count / per_vector<unsigned> + 1;
  constexpr unsigned passes = sizeof(Key) + 1; // One may be a wrong guess.
  constexpr unsigned vectors = passes * stride;
  // The counts are still in use after the next barrier, so a handle acts as a
  // view.
  uint4 *slots = open_slots<uint4, vectors>(static_cast<const Team &>(team));
  COHORT_UNROLL
  for (unsigned first = 0; first < vectors; first += Team::static_size)
    if (first + team.rank() < vectors)
      slots[first + team.rank()] = {};
  access::barrier(team);

  COHORT_NO_UNROLL
  for (unsigned pass = 0; pass < passes; ++pass, slots += stride) {
    auto *counts = reinterpret_cast<unsigned *>(slots);
    COHORT_UNROLL
    for (unsigned i = 0; i < Count; ++i)
      atomicAdd(counts + static_cast<unsigned>(
                             lesser((found.high - keys[i]) >> shift, bins)),
                1U);
    access::barrier(team);

    // The answer takes the place of the counts that it came from.
    if (team.rank() < warp_size) {
      unsigned in_range = Team::static_size * Count - counts[bins];
      chosen_bin bin = find_bin(in_team::whole_warp(team), counts,
                                lesser(found.ties, in_range));
      __syncwarp();
      if (team.is_root_rank())
        *slots = {bin.number, bin.ties, bin.count, in_range};
    }
    access::barrier(team);
    uint4 answer = contract::uniform(team, *slots);
    if (answer.w < found.ties) {
      found.high = ~Key{0};
      shift = 8 * sizeof(Key) - 8;
      bins = bin_count;
      continue;
    }
    Key high = found.high - (Key{answer.x} << shift);
    found = {high - ((Key{1} << shift) - 1), high, answer.y,
             answer.y != answer.z};
    if (!found.too_many || shift == 0)
      break;
    bins = 1U << lesser(shift, 8);
    shift -= lesser(shift, 8);
  }
  return found;
}

template <class Group> COHORT_HOST_DEVICE constexpr bool counts_in_bins() {
  if constexpr (is_team<Group>)
    return Group::static_size > warp_size &&
           Group::static_size % warp_size == 0;
  else
    return false;
}

template <class Group, class Key, unsigned Count>
COHORT_DEVICE cut<Key> find_cut(Group &group, const Key (&keys)[Count],
                                unsigned k) {
  if constexpr (counts_in_bins<Group>())
    return cut_by_bins(group, keys, k);
  else
    return cut_by_bits(group, keys, k);
}

/// Gives the chosen items the slots from `first` on, in their order.
template <class Group, unsigned Count, class Take>
COHORT_DEVICE void hand_out(Group &group, item_flags<Count> chosen,
                            unsigned first, Take take) {
  unsigned slot = cohort::exclusive_scan(group, chosen.count(), first);
  COHORT_UNROLL
  for (unsigned i = 0; i < Count; ++i)
    if (chosen[i])
      take(i, slot++);
}

/// The same from slot 0, for whole warps. The lanes that take an item together
/// get slots side by side, so that their stores coalesce.
template <class Team, unsigned Count, class Take>
COHORT_DEVICE void hand_out_side_by_side(Team &team, item_flags<Count> chosen,
                                         Take take) {
  auto lanes = in_team::whole_warp(team);
  unsigned first =
      in_lanes::from(lanes, cohort::exclusive_scan(team, chosen.count()), 0);
  unsigned below = (1U << lanes.rank()) - 1;
  COHORT_UNROLL
  for (unsigned i = 0; i < Count; ++i) {
    unsigned takers = __ballot_sync(all_lanes, chosen[i]);
    if (chosen[i])
      take(i, first + __popc(takers & below));
    first += __popc(takers);
  }
}

/// Gives the group's chosen items, which are `count`, the slots from 0 on.
template <class Group, unsigned Count, class Take>
COHORT_DEVICE void hand_out_in_any_order(Group &group, item_flags<Count> chosen,
                                         unsigned count, Take take) {
  // The ballots pay once an eighth of the items are taken.
  if constexpr (counts_in_bins<Group>())
    if (8 * count >= group.size() * Count)
      return hand_out_side_by_side(group, chosen, take);
  hand_out(group, chosen, 0, take);
}

} // namespace detail

/// Every member of a group of up to a block calls, with the same `k`. For each
/// of the `k` greatest items, or the least with `minimum{}`, the member that
/// has it calls `take(slot, items[i], i)`. Each slot below `k` is given out
/// once, in no order of value. Of items with the same bits the lower rank wins,
/// and then the lower i. A NaN loses to a number.
template <class Group, class T, unsigned Count, class Take, class Op = maximum>
COHORT_DEVICE void top_k(Group &&group, const T (&items)[Count], unsigned k,
                         Take &&take, Op = {}) {
  constexpr bool ranks = detail::meta::is_arithmetic_v<T> && sizeof(T) <= 8 &&
                         detail::is_extremum<Op>;
  static_assert(ranks, "cohort: top_k takes numbers, and cohort::maximum or "
                       "minimum: for another order, use sort_items");
  if constexpr (detail::is_lockstep<detail::bare<Group>>) {
    // Each tile's keys decide how many steps it takes.
    cohort::top_k(tile<detail::bare<Group>::max_size()>{group}, items, k, take,
                  Op{});
  } else if constexpr (detail::check_narrow<Group, T>() && ranks) {
    detail::contract::collective(group, true);
    k = detail::lesser(k, group.size() * Count);
    if (k == 0)
      return;
    using key = detail::key_type<T>;
    using ranking = detail::ranking<T, Op>;
    key keys[Count];
    COHORT_UNROLL
    for (unsigned i = 0; i < Count; ++i)
      keys[i] = ranking::to_key(items[i]);
    auto cut = detail::find_cut(group, keys, k);

    // The value comes from the key, so that the items need no registers
    // meanwhile.
    auto take_any = [&](unsigned i, unsigned slot) {
      take(slot, ranking::to_value(keys[i]), i);
    };
    using flags = detail::item_flags<Count>;
    unsigned sure = cut.too_many ? k - cut.ties : k;
    key least = cut.too_many ? cut.high + 1 : cut.low;
    if (sure != 0)
      detail::hand_out_in_any_order(
          group, flags{keys, [&](key own) { return own >= least; }}, sure,
          take_any);
    if (cut.too_many)
      detail::hand_out(group,
                       flags{keys, [&](key own) { return own == cut.high; }},
                       sure, [&](unsigned i, unsigned slot) {
                         if (slot < k)
                           take_any(i, slot);
                       });
  }
}

} // namespace cohort

#endif // COHORT_TOP_K_CUH
