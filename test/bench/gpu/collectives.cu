// The other block collectives. Each peer has the barrier that its reuse needs.
#include "bench.cuh"
#include "peers.cuh"

#define STEP(name, ...)                                                        \
  struct name {                                                                \
    template <class Block, class T>                                            \
    __device__ static T run([[maybe_unused]] Block &block, T value) {          \
      __VA_ARGS__                                                              \
    }                                                                          \
  }

namespace bench {
namespace {

STEP(cohort_reduce, return cohort::reduce(block, value).value(););
STEP(cg_reduce, return cg::reduce(whole_tile<Block::static_size>(), value,
                                  cg::plus<T>{}););

template <cub::BlockReduceAlgorithm Algorithm>
STEP(cub_reduce, {
  using reducer = cohort::cub_reduce<Block, T, Algorithm>;
  __shared__ typename reducer::TempStorage storage;
  value = reducer(storage).Sum(value);
  __syncthreads();
  return value;
});

template <bool Inclusive>
STEP(cohort_scan, {
  return Inclusive ? cohort::inclusive_scan(block, value)
                   : cohort::exclusive_scan(block, value);
});

template <bool Inclusive>
STEP(cg_scan, {
  auto tile = whole_tile<Block::static_size>();
  return Inclusive ? cg::inclusive_scan(tile, value)
                   : cg::exclusive_scan(tile, value);
});

template <bool Inclusive, cub::BlockScanAlgorithm Algorithm>
STEP(cub_scan, {
  using scanner = cohort::cub_scan<Block, T, Algorithm>;
  __shared__ typename scanner::TempStorage storage;
  if constexpr (Inclusive)
    scanner(storage).InclusiveSum(value, value);
  else
    scanner(storage).ExclusiveSum(value, value);
  __syncthreads();
  return value;
});

STEP(cohort_broadcast, return cohort::broadcast(block, value););
STEP(cg_broadcast, return whole_tile<Block::static_size>().shfl(value, 0););
STEP(plain_broadcast, {
  __shared__ T slot;
  if (threadIdx.x == 0)
    slot = value;
  __syncthreads();
  value = slot;
  __syncthreads();
  return value;
});

template <int Items, bool UseCub>
STEP(exchange, {
  T items[Items];
  for (int i = 0; i < Items; ++i)
    items[i] = value + i;
  if constexpr (UseCub) {
    using exchanger = cohort::cub_exchange<Block, T, Items>;
    __shared__ typename exchanger::TempStorage storage;
    exchanger(storage).BlockedToStriped(items, items);
    __syncthreads();
  } else {
    cohort::exchange(block, items, cohort::blocked_to_striped);
  }
  for (int i = 0; i < Items; ++i)
    value ^= items[i];
  return value;
});

STEP(cohort_sync, block.sync(); return value;);
STEP(plain_sync, __syncthreads(); return value;);
STEP(cg_sync, cg::this_thread_block().sync(); return value;);

template <class T> void compare_reduce(const char *name) {
  print_rows<T, 1, cohort_reduce, cub_reduce<cub::BLOCK_REDUCE_WARP_REDUCTIONS>,
             cub_reduce<cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>, cg_reduce>(
      name);
}

template <class T, bool Inclusive> void compare_scan(const char *name) {
  print_rows<
      T, 1, cohort_scan<Inclusive>, cub_scan<Inclusive, cub::BLOCK_SCAN_RAKING>,
      cub_scan<Inclusive, cub::BLOCK_SCAN_WARP_SCANS>, cg_scan<Inclusive>>(
      name);
}

} // namespace

void collectives() {
  print_heading({"Reduce", "Threads", "Cohort", "CUB default", "CUB raking",
                 "cooperative_groups", "Speed-up"});
  compare_reduce<float>("float sum");
  compare_reduce<int>("int sum");

  print_heading({"Sum scan", "Threads", "Cohort", "CUB default",
                 "CUB warp scans", "cooperative_groups", "Speed-up"});
  compare_scan<float, true>("float, inclusive");
  compare_scan<float, false>("float, exclusive");
  compare_scan<int, true>("int, inclusive");
  compare_scan<int, false>("int, exclusive");

  print_heading({"Other", "Threads", "Cohort", "Plain CUDA",
                 "cooperative_groups", "Speed-up"});
  print_rows<int, 1, cohort_broadcast, plain_broadcast, cg_broadcast>(
      "broadcast");
  print_rows<int, 1, cohort_sync, plain_sync, cg_sync>("sync");

  print_heading({"Blocked to striped", "Threads", "Cohort", "CUB", "Speed-up"});
  print_rows<int, 1, exchange<4, false>, exchange<4, true>>("4 ints");
  print_rows<int, 1, exchange<8, false>, exchange<8, true>>("8 ints");
}

} // namespace bench
