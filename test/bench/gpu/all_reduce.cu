// Block all-reduce beside CUB and cooperative_groups.
#include "bench.cuh"
#include "peers.cuh"

namespace bench {
namespace {

struct cub_max {
  template <class Reducer>
  __device__ float operator()(Reducer reducer, float value) const {
    return reducer.Reduce(value, cohort::maximum{});
  }
};

template <class Op> struct by_handle {
  template <class Block, class T>
  __device__ static T run(Block &block, T value) {
    return cohort::all_reduce(block, value, Op{});
  }
};

template <class Op> struct by_view {
  template <class Block, class T>
  __device__ static T run(Block &block, T value) {
    return cohort::all_reduce(block.view(), value, Op{});
  }
};

template <class Op> struct by_dynamic_view {
  template <class Block, class T>
  __device__ static T run(Block &block, T value) {
    return cohort::all_reduce(cohort::block_view<cohort::dynamic>{block}, value,
                              Op{});
  }
};

template <class Reduce, cub::BlockReduceAlgorithm Algorithm> struct by_cub {
  template <class Block, class T> __device__ static T run(Block &, T value) {
    return cub_all_reduce<Block, Algorithm>(value, Reduce{});
  }
};

template <class Op> struct by_cg {
  template <class Block, class T> __device__ static T run(Block &, T value) {
    return cg::reduce(whole_tile<Block::static_size>(), value, Op{});
  }
};

template <class T, class Op, class CubReduce, class CgOp>
void compare(const char *name) {
  print_rows<T, 3, by_handle<Op>, by_view<Op>, by_dynamic_view<Op>,
             by_cub<CubReduce, cub::BLOCK_REDUCE_WARP_REDUCTIONS>,
             by_cub<CubReduce, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>,
             by_cg<CgOp>>(name);
}

} // namespace

void all_reduce() {
  print_heading({"All-reduce", "Threads", "Handle", "View", "Dynamic view",
                 "CUB default", "CUB raking", "cooperative_groups",
                 "Speed-up"});
  compare<float, cohort::sum, cub_sum, cg::plus<float>>("float sum");
  compare<float, cohort::maximum, cub_max, cg::greater<float>>("float max");
  compare<int, cohort::sum, cub_sum, cg::plus<int>>("int sum");
}

} // namespace bench
