// What CUB and cooperative_groups need in order to do the same work.
#ifndef COHORT_TEST_BENCH_GPU_PEERS_CUH
#define COHORT_TEST_BENCH_GPU_PEERS_CUH

#include <cohort/cooperative_groups.cuh>
#include <cohort/cub.cuh>

#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace bench {

namespace cg = cooperative_groups;

/// cooperative_groups has collectives for tiles, and none for a block.
template <unsigned Threads> __device__ auto whole_tile() {
  return cg::tiled_partition<Threads>(cg::this_thread_block());
}

/// The barrier of the broadcast also makes CUB's storage safe to use again, and
/// CUB's own barrier does the same for `result`.
template <
    class Block,
    cub::BlockReduceAlgorithm Algorithm = cub::BLOCK_REDUCE_WARP_REDUCTIONS,
    class T, class Reduce>
__device__ T cub_all_reduce(T value, Reduce reduce) {
  using reducer = cohort::cub_reduce<Block, T, Algorithm>;
  __shared__ typename reducer::TempStorage storage;
  __shared__ T result;
  value = reduce(reducer(storage), value);
  if (threadIdx.x == 0)
    result = value;
  __syncthreads();
  return result;
}

struct cub_sum {
  template <class Reducer, class T>
  __device__ T operator()(Reducer reducer, T value) const {
    return reducer.Sum(value);
  }
};

} // namespace bench

#endif // COHORT_TEST_BENCH_GPU_PEERS_CUH
