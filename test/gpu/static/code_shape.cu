// Kernels whose PTX check_ptx.py reads. Above each, `// expect N REGEX` gives
// how many lines of it match; `sm>=90`, `sm<90` or `sm=100a` limits that to
// some targets. No kernel may use local memory or make a call.
#include <cohort/ptx.cuh>
#include <cohort/sort.cuh>
#include <cohort/top_k.cuh>

using cohort::block;

#define KERNEL extern "C" __global__ void

// A static shape reads no extent and no index that it knows.
// expect 0 %ntid|%tid\.[yz]|%laneid|%warpid
KERNEL static_rank(block<256> block, unsigned *out) {
  cohort::warp warp{block};
  *out = block.rank() + block.size() + warp.rank() + warp.id() + warp.size();
}

// expect 1 BARRIER
// expect 0 \.shared
KERNEL block_sync(block<256> block) { block.sync(); }

// With no redux.sync, the all-reduce rakes.
// expect sm<80 3 BARRIER
// expect sm>=80 2 BARRIER
// expect sm>=80 2 redux\.sync
KERNEL handle_reduces_twice(block<128> block, int *io) {
  int total = cohort::all_reduce(block, io[threadIdx.x]);
  cohort::reduce(block, total + io[1]).if_root([&](int sum) { *io = sum; });
}

// expect 2 BARRIER
// expect sm>=80 1 redux\.sync\.max
// expect sm>=80 1 (atom|red)\.shared\.max
// expect sm>=80 0 shfl
KERNEL view_float_maximum(float *io) {
  io[threadIdx.x] = cohort::all_reduce(cohort::this_block<512>{},
                                       io[threadIdx.x], cohort::maximum{});
}

// One warp rakes with 16-byte loads.
// expect 2 BARRIER
// expect 4 shfl
// expect 3 ld\.shared\.(v4\..32|v2\.[bu]64)
KERNEL float_all_reduce(block<256> block, float *io) {
  io[threadIdx.x] = cohort::all_reduce(block, io[threadIdx.x]);
}

// expect 1 BARRIER
KERNEL float_reduce(block<1024> block, float *io) {
  cohort::reduce(block, io[threadIdx.x]).if_root([&](float sum) { *io = sum; });
}

// expect 0 BARRIER
// expect 0 \.shared
KERNEL one_warp(block<17> block, double *io) {
  io[threadIdx.x] = cohort::inclusive_scan(block, io[threadIdx.x]) +
                    cohort::all_reduce(block, io[0]);
}

// expect 1 BARRIER
KERNEL dynamic_scan(block<> block, int *io) {
  io[block.rank()] = cohort::exclusive_scan(block, io[block.rank()]);
}

// expect 2 BARRIER
KERNEL broadcast_and_shuffle(block<48> block, double *io) {
  double value = cohort::broadcast(block, io[threadIdx.x]);
  io[threadIdx.x] = cohort::shuffle(block, value, 47 - block.rank());
}

// expect 1 BARRIER
// expect 1 st\.shared\.(v4\..32|v2\.[bu]64)
KERNEL block_exchange(block<256> block, int *io) {
  int items[4] = {io[threadIdx.x], io[1], io[2], io[3]};
  cohort::exchange(block, items, cohort::blocked_to_striped);
  io[threadIdx.x] = items[0] + 2 * items[1] + 3 * items[2] + 4 * items[3];
}

// expect 3 shfl
// expect 0 \.shared
KERNEL warp_exchange(block<256> block, int *io) {
  int items[3] = {io[threadIdx.x], io[1], io[2]};
  cohort::exchange(cohort::warp{block}, items, cohort::striped_to_blocked);
  io[threadIdx.x] = items[0] + 2 * items[1] + 3 * items[2];
}

struct no_default {
  short a[3];
  __device__ explicit no_default(short x) : a{x, 1, x} {}
};

// expect 1 BARRIER
KERNEL odd_type(block<96> block, no_default *io) {
  auto join = [](no_default x, no_default y) {
    x.a[2] = y.a[0];
    return x;
  };
  auto value = cohort::invoke_one_broadcast(
      cohort::warp{block}, [&] { return no_default{io->a[1]}; });
  io[threadIdx.x] = cohort::all_reduce(block, value, join);
}

// expect 1 bar(rier)?\.red
// expect 0 \.shared
KERNEL vote(block<> block, bool *io) {
  *io = cohort::all(block, io[threadIdx.x]);
}

// expect sm>=90 1 elect\.sync
// expect sm<90 0 elect\.sync
// expect 0 BARRIER
KERNEL electing(block<256> block, int *out) {
  cohort::invoke_one(block, [&] { *out = 1; });
}

struct loader : cohort::role<2> {};
struct adder : cohort::role<4> {};
using crew = cohort::squads<loader, adder>;

// Barrier ids are immediates, and one block barrier joins the squads.
// expect 1 bar\.sync 1,
// expect 1 bar\.sync 2,
// expect 3 BARRIER
KERNEL squad_sync(crew::block block) {
  auto body = [](auto &squad) { squad.sync(); };
  crew::run(block, body, body);
}

// The only hardware barriers are the set-up and the join.
// expect 2 BARRIER
// expect sm>=80 2 \smbarrier\.arrive
// expect sm=80 1 cp\.async\.mbarrier
// expect 0 fence\.proxy\.async;
// expect sm>=90 1 cp\.async\.bulk
// expect sm<90 0 cp\.async\.bulk
KERNEL pipelined(crew::block block, int4 *io) {
  using ring = cohort::pipeline<int4, 2, loader, adder>;
  __shared__ ring::storage storage;
  ring pipe{block, storage};
  crew::run(
      block,
      [&](auto &squad) {
        auto stage = pipe.produce(squad);
        stage.copy(&*stage, io, 1);
      },
      [&](auto &squad) {
        auto stage = pipe.consume(squad);
        io[threadIdx.x] = *stage;
      });
}

// One to wait for the blocks to start, and one for each reduction.
// expect sm>=90 3 barrier\.cluster\.wait
KERNEL cluster_twice(cohort::cluster<block<64>> cluster, int *io) {
  int total = cohort::all_reduce(cluster, io[threadIdx.x]);
  io[threadIdx.x] = cohort::all_reduce(cluster, total + io[1]);
}

// expect 1 atom\.release\.gpu
KERNEL grid_broadcast(cohort::grid<block<64>> grid, int *io) {
  io[threadIdx.x] = cohort::broadcast(grid, io[threadIdx.x]);
}

// No shuffle of an adopted warp or a lockstep tile needs to know who is there.
// expect 0 activemask
KERNEL constant_masks(float *io) {
  cohort::this_warp warp;
  io[threadIdx.x] =
      cohort::all_reduce(cohort::lockstep_tile<8>{warp},
                         cohort::inclusive_scan(warp, io[threadIdx.x]));
}

// The loads are vectors, and the total costs no barrier more than the scan.
// expect 2 ld\.global(\.nc)?\.v4
// expect 2 BARRIER
KERNEL items_and_total(block<256> block, const int *in, int *out) {
  int items[8];
  cohort::running_prefix<int> total;
  cohort::load_items(block, in, items, 2048);
  cohort::exclusive_scan(block, items, items, total);
  out[threadIdx.x] = items[3] ^ items[7] ^ total.value;
}

// expect 2 BARRIER
KERNEL three_sums(block<256> block, float3 *io) {
  float3 own = io[threadIdx.x];
  cohort::all_reduce_each(block, own.x, own.y, own.z);
  io[threadIdx.x] = own;
}

// expect 0 ^\s*\.shared
KERNEL lent_scratch(block<256> block, float *io) {
  extern __shared__ cohort::shared_scratch<32> scratch[];
  io[threadIdx.x] = cohort::all_reduce(cohort::with_scratch{block, *scratch},
                                       io[threadIdx.x]);
}

// expect 1 BARRIER
KERNEL sort_pairs(block<64> block, float2 *keys, int2 *values) {
  float own[] = {keys[threadIdx.x].x, keys[threadIdx.x].y};
  int others[] = {values[threadIdx.x].x, values[threadIdx.x].y};
  cohort::sort_by_key(block, own, others);
  values[threadIdx.x] = {others[0], others[1]};
}

// expect 4 atom\.shared|red\.shared
KERNEL best_few(block<128> block, const float *in, float *out) {
  float items[4];
  cohort::load_items(block, in, items, 512);
  cohort::top_k(block, items, 10, [&](unsigned slot, float value, unsigned) {
    out[slot] = value;
  });
}

// expect sm=100a 9 tcgen05
KERNEL tensor_memory() {
#ifdef __CUDA_ARCH_FEAT_SM100_ALL
  namespace ptx = cohort::ptx;
  __shared__ unsigned address;
  __shared__ ptx::mbarrier barrier;
  ptx::tcgen05_alloc(ptx::cta_group<1>, &address, 32);
  ptx::tcgen05_relinquish_alloc_permit(ptx::cta_group<1>);
  ptx::tcgen05_fence_before_thread_sync();
  ptx::tcgen05_fence_after_thread_sync();
  ptx::tcgen05_commit(ptx::cta_group<1>, &barrier);
  ptx::tcgen05_commit(ptx::cta_group<1>, &barrier, ptx::multicast{1});
  ptx::tcgen05_wait_ld();
  ptx::tcgen05_wait_st();
  ptx::tcgen05_dealloc(ptx::cta_group<1>, address, 32);
#endif
}
