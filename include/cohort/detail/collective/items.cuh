// Moving a group's items between memory and registers, in 16-byte accesses
// where the address allows. Each member works alone, so there is no barrier.
#ifndef COHORT_DETAIL_COLLECTIVE_ITEMS_CUH
#define COHORT_DETAIL_COLLECTIVE_ITEMS_CUH

#include "../dispatch.cuh"

namespace cohort {

/// Which of a group's consecutive values each member holds as its items.
enum class arrangement {
  blocked, ///< Each has one run of them. Scans and sorts take this order.
  striped, ///< The members take one value each in turn.
  vectors  ///< They take up to 16 bytes each in turn, which is the fastest.
};

namespace detail {

/// How many of a member's `Count` items are consecutive values.
template <arrangement Order, class T, unsigned Count>
inline constexpr unsigned run_length =
    Order == arrangement::blocked   ? Count
    : Order == arrangement::striped ? 1
                                    : lesser(low_bit(Count), per_vector<T>);

} // namespace detail

/// Which of the group's values the caller's `items[i]` is.
template <arrangement Order = arrangement::blocked, class Group, class T,
          unsigned Count>
[[nodiscard]] COHORT_DEVICE typename Group::rank_type
item_position(const Group &group, const T (&)[Count], unsigned i) {
  constexpr unsigned run = detail::run_length<Order, T, Count>;
  return (i / run * group.size() + group.rank()) * run + i % run;
}

namespace detail {

/// The type that carries `Bytes` as one access.
template <size_t Bytes>
using carrier = meta::conditional_t<
    Bytes == 16, uint4,
    meta::conditional_t<
        Bytes == 8, uint2,
        meta::conditional_t<Bytes == 4, unsigned, unsigned short>>>;

template <class Carrier>
COHORT_DEVICE void copy_aligned(void *to, const void *from) {
#ifdef __clang__
  // Clang would assume that a Carrier is not one of the caller's values.
  __builtin_memcpy(__builtin_assume_aligned(to, sizeof(Carrier)),
                   __builtin_assume_aligned(from, sizeof(Carrier)),
                   sizeof(Carrier));
#else
  *static_cast<Carrier *>(to) = *static_cast<const Carrier *>(from);
#endif
}

template <bool Load, unsigned Width, class Value, class Item>
COHORT_DEVICE void move_run(Value *values, Item *items) {
  constexpr size_t bytes = Width * sizeof(Item);
  if constexpr (Width == 1 && Load) {
    *items = *values;
  } else if constexpr (Width == 1) {
    *values = *items;
  } else if constexpr (Load) {
    carrier<bytes> run;
    copy_aligned<carrier<bytes>>(&run, values);
    memcpy(static_cast<void *>(items), &run, bytes);
  } else {
    carrier<bytes> run;
    memcpy(&run, items, bytes);
    copy_aligned<carrier<bytes>>(values, &run);
  }
}

/// Moves the runs of `Width` items that start before `count`.
template <bool Load, arrangement Order, unsigned Width, bool Guarded = true,
          class Group, class Value, class Item, unsigned Count>
COHORT_DEVICE void move_runs(const Group &group, Value *values,
                             Item (&items)[Count],
                             typename Group::rank_type count) {
  // Each run is at a constant distance from the first, if the size is static.
  auto first = cohort::item_position<Order>(group, items, 0);
  // A store works its offsets out anew. Kept from an earlier load, they would
  // hold registers through all that comes between.
  if constexpr (!Load)
    first = opaque(first);
  auto left = count - lesser(first, count);
  constexpr unsigned run = run_length<Order, Item, Count>;
  COHORT_UNROLL
  for (unsigned i = 0; i < Count; i += Width) {
    auto distance = i / run * run * group.size() + i % run;
    if (!Guarded || distance < left)
      move_run<Load, Width>(values + first + distance, items + i);
  }
}

template <bool Load, arrangement Order, class Group, class Value, class Item,
          unsigned Count>
COHORT_DEVICE void move_items(const Group &group, Value *values,
                              Item (&items)[Count], size_t count) {
  if constexpr (check_group<Group>() && check_value<bare<Item>>()) {
    constexpr unsigned width =
        lesser(low_bit(run_length<Order, Item, Count>), per_vector<Item>);
    auto all = group.size() * Count;
    auto valid = static_cast<decltype(all)>(lesser(count, all));
    // One choice for all the items lets their accesses overlap.
    bool in_runs =
        reinterpret_cast<size_t>(values) % (width * sizeof(Item)) == 0 &&
        valid % width == 0;
    if (COHORT_LIKELY(in_runs && valid == all))
      move_runs<Load, Order, width, false>(group, values, items, valid);
    else if (width == 1 || in_runs)
      move_runs<Load, Order, width>(group, values, items, valid);
    else
      move_runs<Load, Order, 1>(group, values, items, valid);
  }
}

} // namespace detail

/// Reads the group's items from `values`, of which there are `count`. An item
/// past the end becomes `fill`.
template <arrangement Order = arrangement::blocked, class Group, class T,
          unsigned Count>
COHORT_DEVICE void load_items(const Group &group, const detail::same<T> *values,
                              T (&items)[Count], size_t count,
                              detail::same<T> fill = T()) {
  COHORT_UNROLL
  for (unsigned i = 0; i < Count; ++i)
    items[i] = fill;
  detail::move_items<true, Order>(group, values, items, count);
}

/// Writes the group's items to `values`, which has room for `count`. An item
/// past the end is left out.
template <arrangement Order = arrangement::blocked, class Group, class T,
          unsigned Count>
COHORT_DEVICE void store_items(const Group &group, detail::same<T> *values,
                               const T (&items)[Count], size_t count) {
  detail::move_items<false, Order>(group, values, items, count);
}

} // namespace cohort

#endif // COHORT_DETAIL_COLLECTIVE_ITEMS_CUH
