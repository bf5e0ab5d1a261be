// Collectives within a warp, on shuffles. Operands keep the order of their
// ranks, so an operator need not commute.
#ifndef COHORT_DETAIL_ALGORITHM_LANES_CUH
#define COHORT_DETAIL_ALGORITHM_LANES_CUH

#include "../group/lanes.cuh"
#include "../operators.cuh"
#include "../ptx/barrier.cuh"

namespace cohort::detail::in_lanes {

/// Applies `move` to each 32-bit word of `value`.
template <class T, class Move> COHORT_DEVICE T by_words(T value, Move move) {
  // A float that goes through an integer makes the compiler keep both.
  if constexpr (std::is_same_v<T, float>) {
    return move(value);
  } else {
    constexpr std::size_t count = ceil_div(sizeof(T), sizeof(unsigned));
    unsigned words[count] = {};
    memcpy(words, &value, sizeof(T));
    COHORT_UNROLL
    for (std::size_t i = 0; i < count; ++i)
      words[i] = move(words[i]);
    memcpy(static_cast<void *>(&value), words, sizeof(T));
    return value;
  }
}

template <class Group, class T>
COHORT_DEVICE T from(const Group &group, T value, unsigned source) {
  if constexpr (Group::max_size() == 1)
    return value;
  else
    return by_words(value, [&](auto word) {
      return __shfl_sync(group.mask(), word, static_cast<int>(source),
                         Group::max_size());
    });
}

template <class Group, class T>
COHORT_DEVICE ptx::shuffled<T> from_below(const Group &group, T value,
                                          unsigned distance) {
  bool in_range = false;
  value = by_words(value, [&](auto word) {
    auto below =
        ptx::shfl_sync_up<Group::max_size()>(group.mask(), word, distance);
    in_range = below.in_range;
    return below.value;
  });
  return {value, in_range};
}

template <class Group, class T>
COHORT_DEVICE T from_above(const Group &group, T value, unsigned distance) {
  return by_words(value, [&](auto word) {
    return __shfl_down_sync(group.mask(), word, distance, Group::max_size());
  });
}

template <class Group, class T>
COHORT_DEVICE T from_partner(const Group &group, T value, unsigned bits) {
  return by_words(value, [&](auto word) {
    return __shfl_xor_sync(group.mask(), word, static_cast<int>(bits),
                           Group::max_size());
  });
}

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
  if constexpr (uses_redux<Group, T, Op>)
    return redux(group.mask(), value, op);
  else
    return reduce_first<Group::max_size()>(group, value, group.size(), op);
}

template <class Group, class T, class Op>
COHORT_DEVICE T all_reduce(const Group &group, T value, Op &op) {
  if constexpr (uses_redux<Group, T, Op>) {
    return redux(group.mask(), value, op);
  } else {
    if constexpr (is_commutative<T, Op>)
      if (group.size() == Group::max_size())
        return butterfly<Group::max_size()>(group, value, op);
    return from(group, in_lanes::reduce(group, value, op), 0);
  }
}

template <class Group, class T, class Op>
COHORT_DEVICE T inclusive_scan(const Group &group, T value, Op &op) {
  COHORT_UNROLL
  for (unsigned distance = 1; distance < Group::max_size(); distance *= 2) {
    auto below = from_below(group, value, distance);
    if constexpr (has_redux<T, Op>) {
      // Hidden from the optimiser, this becomes one predicated instruction
      // rather than a select of the identity and then the operator.
      T combined = op(below.value, value);
      asm("" : "+r"(combined));
      value = below.in_range ? combined : value;
    } else if (below.in_range) {
      value = op(below.value, value);
    }
  }
  return value;
}

/// Runs `step` on the caller's warp of a team. The compiler emits plain
/// shuffles only for a constant mask, so whole warps get their own copy.
template <class Team, class Step>
COHORT_DEVICE auto with_warp(const Team &team, Step step) {
  if constexpr (Team::static_size == dynamic)
    if (team.size() % warp_size == 0)
      return step(warp{library_key{}, team});
  return step(warp{team});
}

} // namespace cohort::detail::in_lanes

#endif // COHORT_DETAIL_ALGORITHM_LANES_CUH
