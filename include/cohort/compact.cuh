// Stream compaction: storing the items that pass a test, in their order and
// with no gaps. They gather in shared memory first, so the stores coalesce.
#ifndef COHORT_COMPACT_CUH
#define COHORT_COMPACT_CUH

#include "detail/algorithm/flags.cuh"
#include "look_back.cuh"

namespace cohort {
namespace detail {

struct compacted_items;

template <class Block, class T>
COHORT_HOST_DEVICE constexpr bool check_compaction() {
  if constexpr (check_group<Block>()) {
    constexpr bool fits =
        bare<Block>::scope == scope::block && lent_bytes<bare<Block>> == 0;
    static_assert(fits, "cohort: compact_items takes a whole block, and keeps "
                        "scratch of its own: pass the block itself");
    return fits && check_value<T>();
  } else {
    return false;
  }
}

/// Turns items that are in `Order` into blocked ones. Two barriers.
template <arrangement Order, class Block, class T, unsigned Count>
COHORT_DEVICE void make_blocked(const Block &block, T *slots,
                                T (&items)[Count]) {
  using layout = run_layout<T, Count>;
  constexpr unsigned run = run_length<Order, T, Count>;
  access::barrier(block);
  COHORT_UNROLL
  for (unsigned i = 0; i < Count; i += run) {
    unsigned position = cohort::item_position<Order>(block, items, i);
    move_run<false, run>(slots + layout::slot(position), items + i);
  }
  access::barrier(block);
  layout::load(slots, block.rank(), items);
}

/// Returns where in `out` the block's items end. `links` is there only if the
/// block is `Chained` to the earlier ones.
template <arrangement Order, bool Chained, class Block, class T, unsigned Count,
          class Keep, class Index>
COHORT_DEVICE Index compact(Block &block, T *out, const T (&given)[Count],
                            Keep &keep,
                            [[maybe_unused]] look_back_link<Index> *links) {
  contract::collective(block, true);
  constexpr unsigned capacity =
      round_up(Block::max_size() * Count, run_layout<T, Count>::period);
  T *slots = reserved_slots<compacted_items, T, capacity>(block);
  uninitialized<T[Count]> storage;
  T(&items)[Count] = storage.value;
  copy_items(items, given);
  if constexpr (run_length<Order, T, Count> != Count)
    make_blocked<Order>(block, slots, items);

  // Each item is tested once, so a member fills just the slots that the scan
  // gives it, whatever the test does.
  item_flags<Count> kept{items, keep};
  running_prefix<unsigned> total;
  T *next = slots + cohort::exclusive_scan(block, kept.count(), total);
  if constexpr (Chained)
    publish_total<Block, Index>(block, links, total.value);
  // In a wider block, the scan's barrier has ended all reads of the slots.
  if constexpr (Block::max_size() <= warp_size)
    access::barrier(block);
  COHORT_UNROLL
  for (unsigned i = 0; i < Count; ++i)
    if (kept[i])
      *next++ = items[i];

  Index start = 0;
  if constexpr (Chained) {
    sum op;
    start = await_prefix<Block, Index>(block, links, total.value, 0, op);
  }
  access::barrier(block);
  for (unsigned i = block.rank(); i < total.value; i += block.size())
    out[start + i] = slots[i];
  return start + total.value;
}

} // namespace detail

/// Every thread of the block calls. The items for which `keep(item)` holds go
/// to `out`, in the order of their positions, and every thread gets their
/// number. A scan and up to three more barriers; one slot of T for each item.
template <arrangement Order = arrangement::blocked, class Block, class T,
          unsigned Count, class Keep>
COHORT_DEVICE unsigned compact_items(Block &&block, detail::same<T> *out,
                                     const T (&items)[Count], Keep &&keep) {
  if constexpr (detail::check_compaction<Block, T>())
    return detail::compact<Order, false>(
        block, out, items, keep,
        static_cast<look_back_link<unsigned> *>(nullptr));
  else
    return 0;
}

/// The same across the blocks of a launch, with `links` as `look_back` takes
/// them. The block's items follow those of the blocks with lower ids, and every
/// thread gets the number that these blocks and its own have kept.
template <arrangement Order = arrangement::blocked, class Block, class T,
          unsigned Count, class Keep, class Index>
COHORT_DEVICE Index compact_items(Block &&block, detail::same<T> *out,
                                  const T (&items)[Count], Keep &&keep,
                                  look_back_link<Index> *links) {
  if constexpr (detail::check_compaction<Block, T>() &&
                detail::check_look_back<Block, Index, sum>())
    return detail::compact<Order, true>(block, out, items, keep, links);
  else
    return 0;
}

} // namespace cohort

#endif // COHORT_COMPACT_CUH
