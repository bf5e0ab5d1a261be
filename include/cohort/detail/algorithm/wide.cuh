// Reductions and broadcasts over a cluster and over the grid.
#ifndef COHORT_DETAIL_ALGORITHM_WIDE_CUH
#define COHORT_DETAIL_ALGORITHM_WIDE_CUH

#include "../group/adopt.cuh"
#include "team_reduce.cuh"

namespace cohort::detail {

// A block writes into its peers' shared memory and reads only its own, so it
// may leave the kernel as soon as a collective returns.
namespace in_cluster {

template <class Cluster, class T, class Op>
COHORT_DEVICE T all_reduce(Cluster &cluster, T value, Op &op) {
  using shape = typename Cluster::extents;
  constexpr auto most = static_cast<unsigned>(
      shape::is_static ? shape::static_count : max_cluster_size);
  auto &&block = cluster.block();
  T total = in_team::all_reduce(block, value, op);

  T *totals = open_slots<T, most>(cluster);
  unsigned blocks = cluster.block_count();
  for (unsigned peer = block.rank(); peer < blocks; peer += block.size())
    *cluster.map(totals + cluster.block_rank(), peer) = total;
  access::barrier(cluster);

  T result = totals[0];
  for (unsigned i = 1; i < blocks; ++i)
    result = op(result, totals[i]);
  return result;
}

template <class T, class Cluster, class Make>
COHORT_DEVICE T share(Cluster &cluster, bool is_source, Make &make) {
  T *slot = open_slots<T, 1>(cluster);
  if (is_source) {
    T value = make();
    for (unsigned peer = 0; peer < cluster.block_count(); ++peer)
      *cluster.map(slot, peer) = value;
  }
  access::barrier(cluster);
  return *slot;
}

} // namespace in_cluster

// The launch's scratch has two banks, chosen by the parity of the grid barrier.
// A bank is written before one barrier and read before the next, so views and
// handles alike need one barrier for each collective.
namespace in_grid {

inline constexpr std::size_t bank_size = grid_scratch_bytes / 2;

template <class T, class Grid>
COHORT_DEVICE T *bank(const Grid &grid, unsigned parity) {
  static_assert(sizeof(T) <= bank_size && alignof(T) <= 256,
                "cohort: a value that crosses the grid has at most 64 KiB and "
                "an alignment of at most 256: send it in parts");
  return reinterpret_cast<T *>(access::scratch(grid) + parity * bank_size);
}

/// A grid barrier. Returns the bank that was written before it.
template <class T, class Grid>
COHORT_DEVICE const T *publish(const Grid &grid, grid_counter &counter) {
  unsigned parity = counter.arrive(grid.block());
  counter.poll(grid.block(), parity);
  return bank<T>(grid, access::barrier_or(grid.block(), parity != 0));
}

/// There may be more threads than totals, and an operator has no identity.
template <class T> struct maybe {
  T value;
  bool present;
};

/// Every thread of the block gets `count` values in global memory, combined.
template <class Block, class T, class Op>
COHORT_DEVICE T combine(Block &block, const T *values, unsigned count, Op &op) {
  unsigned length = ceil_div(count, block.size());
  unsigned start = block.rank() * length;
  maybe<T> part{values[lesser(start, count - 1)], start < count};
  for (unsigned i = start + 1; i < lesser(start + length, count); ++i)
    part.value = op(part.value, values[i]);

  auto join = [&](maybe<T> a, const maybe<T> &b) {
    if (b.present) // Then so is a, which comes before it.
      a.value = op(a.value, b.value);
    return a;
  };
  return in_team::all_reduce(block, part, join).value;
}

template <class Grid, class T, class Op>
COHORT_DEVICE T all_reduce(Grid &grid, T value, Op &op) {
  constexpr auto capacity = static_cast<unsigned>(bank_size / sizeof(T));
  auto &&block = grid.block();
  auto blocks = static_cast<unsigned>(block.count());
  auto id = static_cast<unsigned>(block.id());
  grid_counter counter;

  T total = in_team::reduce(block, value, op);
  for (unsigned start = 0; start < blocks; start += capacity) {
    if (block.is_root_rank() && id - start < capacity)
      bank<T>(grid, counter.parity())[id - start] = total;
    T part = in_grid::combine(block, publish<T>(grid, counter),
                              lesser(blocks - start, capacity), op);
    if (start != 0)
      part = op(value, part);
    value = part;
  }
  return value;
}

template <class T, class Grid, class Make>
COHORT_DEVICE T share(Grid &grid, bool is_source, Make &make) {
  grid_counter counter;
  if (is_source) {
    T value = make();
    *bank<T>(grid, counter.parity()) = value;
  }
  return *publish<T>(grid, counter);
}

} // namespace in_grid
} // namespace cohort::detail

#endif // COHORT_DETAIL_ALGORITHM_WIDE_CUH
