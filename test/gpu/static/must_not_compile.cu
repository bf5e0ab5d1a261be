// Each case must fail to compile, and its first error must hold the given text.
// With `only`, there must be no other.
// check_errors.py also requires a case for every static_assert's message.
#include <cohort/cohort.cuh>

using namespace cohort;

__global__ void fixed(block<256>) {}
__global__ void any_size(block<>) {}
__global__ void whole_grid(grid<block<256>>) {}
__global__ void any_cluster(cluster<block<256>>) {}
__global__ void pairs(cluster<block<256>, 2>) {}

struct maker : role<1> {};
struct taker : role<2> {};
template <int> struct numbered : role<2> {};
using crew = squads<maker, taker>;

struct idle {
  template <class Squad> __device__ void operator()(Squad &) const {}
};

struct owning {
  __device__ ~owning() {}
};

template <unsigned Size> struct bytes {
  char data[Size];
};

// Launches

#ifdef WRONG_BLOCK_SIZE
// error: wrong block size
void host() { (void)launch(fixed, blocks(1).threads<128>()); }
#endif

#ifdef WRONG_BLOCK_SHAPE
// error: wrong block size
void host() { (void)launch(fixed, blocks(1).threads<16, 16>()); }
#endif

#ifdef RUN_TIME_SIZE_FOR_FIXED_BLOCK
// error: drop .threads(n)
void host() { (void)launch(fixed, blocks(1).threads(128)); }
#endif

#ifdef NO_BLOCK_SIZE
// error: add .threads(n)
void host() { (void)launch(any_size, blocks(1)); }
#endif

#ifdef NOT_COOPERATIVE
// error: add .cooperative()
void host() { (void)launch(whole_grid, blocks(1)); }
#endif

#ifdef NO_CLUSTER_SIZE
// error: add .cluster(n)
void host() { (void)launch(any_cluster, blocks(4)); }
#endif

#ifdef WRONG_CLUSTER_SIZE
// error: wrong cluster size
void host() { (void)launch(pairs, blocks(4).cluster<4>()); }
#endif

#ifdef CLUSTERS_DO_NOT_DIVIDE
// error: clusters must divide the grid
void host() { (void)launch(pairs, blocks<3>()); }
#endif

#ifdef WRONG_GRID_SIZE
// error: wrong grid size
__global__ void kernel(hierarchy<extents<32>, extents<>, extents<4>>) {}
void host() { (void)launch(kernel, blocks<8>()); }
#endif

#ifdef EXTRA_ARGUMENT
// error: one argument for each
void host() { (void)launch(fixed, blocks(1), 5); }
#endif

#ifdef GROUP_NOT_FIRST
// error: as its first parameter
__global__ void kernel(int, block<32>) {}
void host() { (void)launch(kernel, blocks(1), 5); }
#endif

#ifdef TOO_FEW_EXTENTS
// error: one integer for each dynamic extent
void host() { (void)blocks(1).threads<dynamic, dynamic>(4); }
#endif

#ifdef CHEVRON_LAUNCH
// error: only cohort::launch makes
void host() { fixed<<<1, 128>>>({}); }
#endif

#ifdef CHEVRON_LAUNCH_WITHOUT_HANDLE
// error: use_cohort_launch
__global__ void kernel(block<256>, float *) {}
void host(float *values) { kernel<<<1, 256>>>(values); }
#endif

#ifdef WRONG_ARGUMENT
// only error: does not convert
__global__ void kernel(block<256>, float *) {}
void host(const int *values) { (void)launch(kernel, blocks(1), values); }
#endif

#ifdef FUNCTION_WITHOUT_HANDLE
// error: a reference to a handle
__device__ void body(int) {}
void host() { (void)launch<body>(blocks(1), 1); }
#endif

#ifdef SIZES_OUT_OF_ORDER
// error: from the smallest up
void host() {
  with_block_size<256, 128>(1, [](auto) {});
}
#endif

#ifdef SHARED_MEMORY_TOO_ALIGNED
// error: at most 1024 bytes
struct alignas(2048) page {};
__global__ void kernel(dynamic_shared<page>) {}
#endif

// Shapes

#ifdef BLOCK_TOO_LARGE
// error: at most 1024 threads
__global__ void kernel(block<64, 32>) {}
#endif

#ifdef CLUSTER_TOO_LARGE
// error: at most 16 blocks
__global__ void kernel(cluster<block<32>, 32>) {}
#endif

#ifdef FOUR_EXTENTS
// error: at most three extents
__global__ void kernel(block<2, 2, 2, 2>) {}
#endif

#ifdef CLUSTER_OF_NO_BLOCK
// error: name the block first
__global__ void kernel(cluster<extents<32>, 2>) {}
#endif

#ifdef GRID_OF_NO_BLOCK
// error: name what the grid is made of
__global__ void kernel(grid<block_view<32>>) {}
#endif

#ifdef NARROWER_BLOCK_VIEW
// error: take a block_view<>
__global__ void kernel(block<256> group) { block_view<128> view = group; }
#endif

#ifdef NARROWER_CLUSTER_VIEW
// error: take a cluster_view<>
__global__ void kernel(cluster<> group) {
  cluster_view<block<>, 4> view = group;
}
#endif

#ifdef NARROWER_GRID_VIEW
// error: take a grid_view<>
__global__ void kernel(grid<> group) { grid_view<block<32>> view = group; }
#endif

#ifdef WRONG_HIERARCHY
// error: write this_block{hierarchy}
__global__ void kernel(block<256> group) { this_block<128>{group.hierarchy()}; }
#endif

#ifdef LEVEL_BEFORE_UNIT
// error: the unit comes first
__global__ void kernel(block<256> group) {
  group.hierarchy().rank(level::grid, level::block);
}
#endif

#ifdef INDEX_OF_A_WARP
// error: for warps, use rank and count
__global__ void kernel(block<256> group) {
  group.hierarchy().index(level::warp, level::block);
}
#endif

#ifdef HIERARCHY_SYNC
// error: sync
__global__ void kernel(block<256> group) { group.hierarchy().sync(); }
#endif

#ifdef TILE_TOO_WIDE
// error: for several warps, use a squad
__global__ void kernel(block<256> group) { tile<64> part{group}; }
#endif

#ifdef TILE_WIDER_THAN_PARENT
// error: wider than its parent
__global__ void kernel(block<256> group) { tile<8> part{tile<4>{group}}; }
#endif

#ifdef CUB_OF_DYNAMIC_BLOCK
// error: CUB needs the block's extents
#include <cohort/cub.cuh>
using reducer = cub_reduce<block<>, int>;
#endif

// Groups and collectives

#ifdef COPIED_HANDLE
// error: deleted
__global__ void kernel(block<256> group) { auto copy = group; }
#endif

#ifdef HANDLE_BY_VALUE
// only error: take it by reference
__device__ void helper(block<256>) {}
__global__ void kernel(block<256> group) { helper(group); }
#endif

#ifdef LOCKSTEP_TILE_OF_A_TILE
// only error: fill a warp
__global__ void kernel(block<256> group) {
  lockstep_tile<4> part{tile<8>{group}};
}
#endif

#ifdef ARRAY_BROADCAST
// only error: wrap the array
__global__ void kernel(block<256> group) {
  int items[2] = {};
  broadcast(group, items);
}
#endif

#ifdef ROOT_OF_ANOTHER_GROUP
// only error: over another group
__global__ void kernel(block<256> group) {
  (void)broadcast(group, reduce(warp{group}, 1));
}
#endif

#ifdef COMPARISON_AS_OPERATOR
// only error: as a comparison does
__global__ void kernel(block<256> group) {
  (void)all_reduce(group, 1, [](int a, int b) { return a < b; });
}
#endif

#ifdef OPERATOR_OF_ANOTHER_TYPE
// only error: take two values of this type
__global__ void kernel(block<256> group) {
  (void)inclusive_scan(group, float2{}, [](int a, int) { return a; });
}
#endif

#ifdef SUM_OF_FLOAT2
// only error: pass a function
__global__ void kernel(block<256> group) { (void)all_reduce(group, float2{}); }
#endif

#ifdef SUM_OF_HALVES_WITH_NO_OPERATORS
// only error: pass a function
#define __CUDA_NO_HALF_OPERATORS__
#define __CUDA_NO_HALF_CONVERSIONS__
#include <cuda_fp16.h>
__global__ void kernel(block<256> group, __half *in) {
  (void)reduce(group, *in);
}
#endif

#ifdef SCAN_INTO_BOOLS
// only error: keep them in ints
__global__ void kernel(block<256> group) {
  bool flags[2] = {};
  exclusive_scan(group, flags, flags);
}
#endif

#ifdef BALLOT_OF_A_BLOCK
// only error: one bit for each lane
__global__ void kernel(block<256> group) { (void)ballot(group, true); }
#endif

#ifdef MATCH_OF_A_STRUCT
// error: matched by their bits
__global__ void kernel(block<256> group) {
  (void)match_any(warp{group}, int2{});
}
#endif

#ifdef TOO_LITTLE_SCRATCH
// only error: more scratch than was lent
__global__ void kernel(block<256> group) {
  __shared__ shared_scratch<16> scratch;
  (void)all_reduce(with_scratch{group, scratch}, 1);
}
#endif

#ifdef SCRATCH_FOR_A_WARP
// error: can be lent scratch
__global__ void kernel(block<256> group) {
  __shared__ shared_scratch<16> scratch;
  with_scratch lanes{warp{group}, scratch};
}
#endif

#ifdef UNEQUAL_PARTS
// only error: equal parts
#include <cohort/partition.cuh>
__global__ void kernel(block<256> group) { run_in_parts<96>(group, idle{}); }
#endif

#ifdef EMPTY_PARTS
// error: at least one thread
#include <cohort/partition.cuh>
__global__ void kernel(block<256> group) {
  run_in_first<0>(warp{group}, idle{});
}
#endif

#ifdef SIXTEEN_PARTS
// error: make the parts larger
#include <cohort/partition.cuh>
__global__ void kernel(block<1024> group) { run_in_parts<64>(group, idle{}); }
#endif

#ifdef SORT_OF_THREE
// only error: a power of two
#include <cohort/sort.cuh>
__global__ void kernel(block<256> group) {
  int items[3] = {};
  sort_items(group, items);
}
#endif

#ifdef TOP_K_BY_SUM
// only error: top_k takes numbers
#include <cohort/top_k.cuh>
__global__ void kernel(block<256> group) {
  int items[2] = {};
  top_k(group, items, 1, idle{}, sum{});
}
#endif

#ifdef HISTOGRAM_OF_FLOATS
// only error: pass integers
#include <cohort/histogram.cuh>
__global__ void kernel(block<256> group) {
  __shared__ unsigned counts[4];
  float items[2] = {};
  histogram(group, items, counts);
}
#endif

#ifdef LOOK_BACK_OF_ANY_SIZE
// only error: at least 32
#include <cohort/look_back.cuh>
__global__ void kernel(block<> group, look_back_link<int> *links) {
  (void)look_back(group, links, 1);
}
#endif

#ifdef COMPACTION_IN_A_WARP
// only error: takes a whole block
#include <cohort/compact.cuh>
__global__ void kernel(block<256> group, int *out) {
  int items[2] = {};
  compact_items(warp{group}, out, items, [](int item) { return item > 0; });
}
#endif

#ifdef COMPACTION_IN_LENT_SCRATCH
// only error: keeps scratch of its own
#include <cohort/compact.cuh>
__global__ void kernel(block<256> group, int *out) {
  __shared__ shared_scratch<4096> scratch;
  int items[2] = {};
  compact_items(with_scratch{group, scratch}, out, items,
                [](int item) { return item > 0; });
}
#endif

#ifdef VIEW_ARRIVES
// error: cohort::split_barrier
__global__ void kernel(block<256> group) { auto token = group.view().arrive(); }
#endif

#ifdef SPLIT_BARRIER_OF_A_WARP
// error: is for a block or a squad
__global__ void kernel(block<32> group, split_barrier_storage *storage) {
  split_barrier barrier{warp{group}, *storage};
}
#endif

#ifdef ROOT_RESULT_IN_ARITHMETIC
// error: only the root holds
__global__ void kernel(block<256> group, float *out) {
  *out = reduce(group, 1.0f) / 2;
}
#endif

#ifdef ROOT_RESULT_AS_CONDITION
// error: only the root holds
__global__ void kernel(block<256> group) {
  if (reduce(group, true, bit_or{}))
    __trap();
}
#endif

#ifdef ROOT_RESULT_AS_OPERAND
// error: broadcast(group, result) first
__global__ void kernel(block<256> group) {
  (void)all_reduce(group, reduce(group, 1));
}
#endif

#ifdef HIERARCHY_AS_GROUP
// error: must be a group
__global__ void kernel(block<256> group) {
  (void)all_reduce(group.hierarchy(), 1);
}
#endif

#ifdef NOT_TRIVIALLY_COPYABLE
// error: trivially copyable, assignable
__global__ void kernel(block<256> group) { (void)broadcast(group, owning{}); }
#endif

#ifdef ADOPTED_GRID_REDUCES
// error: an adopted grid has no scratch
__global__ void kernel() { (void)all_reduce(this_grid{}, 1); }
#endif

#ifdef CLUSTER_SHUFFLE
// error: go up to a block
__global__ void kernel(cluster<> group) { (void)shuffle(group, 1, 0); }
#endif

#ifdef NOTHING_TO_BROADCAST
// error: use invoke_one
__global__ void kernel(block<256> group) {
  invoke_one_broadcast(group, [] {});
}
#endif

#ifdef TOO_MUCH_SHARED_MEMORY
// error: 48 KiB
__global__ void kernel(block<256> group, bytes<50000> *value) {
  (void)broadcast(group, *value);
}
#endif

#ifdef TOO_MUCH_GRID_SCRATCH
// error: at most 64 KiB
__global__ void kernel(grid<> group, bytes<70000> *value) {
  (void)broadcast(group, *value);
}
#endif

// Squads and pipelines

#ifdef SIXTEEN_SQUADS
// error: named barriers 1 to 15
template <int... I> using many = squads<numbered<I>...>;
many<0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15> team;
#endif

#ifdef ROLE_IN_THREADS
// error: counted in warps
role<128> wide;
#endif

#ifdef ROLE_TWICE
// error: listed twice
squads<maker, maker> team;
#endif

#ifdef ROLE_NOT_LISTED
// error: this role has no squad
__global__ void kernel(crew::block group) {
  using ring = pipeline<int, 2, maker, numbered<0>>;
  __shared__ ring::storage storage;
  ring pipe{group, storage};
  crew::run(
      group, [&](auto &squad) { auto stage = pipe.produce(squad); }, idle{});
}
#endif

#ifdef ROLES_DO_NOT_FILL_BLOCK
// error: must fill a block
__global__ void kernel(block<256> group) { crew::run(group, idle{}, idle{}); }
#endif

#ifdef ROLE_WITHOUT_FUNCTION
// error: one function for each role
__global__ void kernel(crew::block group) { crew::run(group, idle{}); }
#endif

#ifdef PIPELINE_WITHOUT_STAGES
// error: at least one stage
pipeline<int, 0, maker, taker>::storage *storage;
#endif

#ifdef PIPELINE_WITHOUT_CONSUMER
// error: one or more other roles
pipeline<int, 2, maker>::storage *storage;
#endif

#ifdef PIPELINE_OF_OWNERS
// error: never constructed or destroyed
pipeline<owning, 2, maker, taker>::storage *storage;
#endif

#ifdef CONSUMER_PRODUCES
// error: first role may produce
__device__ void use(pipeline<int, 2, maker, taker> pipe,
                    crew::view<taker> squad) {
  auto stage = pipe.produce(squad);
}
#endif

#ifdef PRODUCER_CONSUMES
// error: not a consumer
__device__ void use(pipeline<int, 2, maker, taker> pipe,
                    crew::view<maker> squad) {
  auto stage = pipe.consume(squad);
}
#endif

#ifdef TEMPORARY_STAGE
// error: keep the stage in a variable
#pragma nv_diag_error deprecated_entity_with_custom_message
__device__ void use(pipeline<int, 2, maker, taker> pipe,
                    crew::view<maker> squad) {
  int &late = *pipe.produce(squad);
}
#endif

#ifdef MEMBER_OF_TEMPORARY_STAGE
// only error: keep the stage in a variable
#pragma nv_diag_error deprecated_entity_with_custom_message
__device__ void use(pipeline<int2, 2, maker, taker> pipe,
                    crew::view<taker> squad) {
  const int &late = pipe.consume(squad)->x;
}
#endif

#ifdef SWAPPED_ROLES
// only error: in the order of the roles
__global__ void kernel(crew::block group) {
  crew::run(group, [](crew::squad<taker> &) {}, [](crew::squad<maker> &) {});
}
#endif

#ifdef REGISTERS_FOR_ONE_WARP
// error: groups of 4 warps
role<1, 40> light;
#endif

#ifdef TOO_MANY_REGISTERS
// error: at most 65536
squads<role<4, 240>, role<8, 232>> team;
#endif

#ifdef PIPELINE_OF_ANOTHER_CLUSTER
// only error: as many blocks
__global__ void kernel(cluster<crew::block, 4> group) {
  using ring = cluster_pipeline<2, int, 2, maker, taker>;
  __shared__ ring::storage storage;
  ring pipe{group, storage};
}
#endif

#ifdef BOX_TOO_TALL
// error: from 1 to 256
__shared__ box<int, swizzle::none, 4, 300> tall;
#endif

#ifdef BOX_WIDER_THAN_SWIZZLE
// error: change the first extent
__shared__ box<int, swizzle::bytes_64, 32, 8> wide;
#endif

#ifdef MISSING_COORDINATE
// only error: one coordinate for each
#include <cohort/bulk_writer.cuh>
using part = box<int, swizzle::none, 4, 4>;
__device__ void use(warp group, const tensor_map<part> &map, part &from) {
  bulk_writer{group}.copy(map, from, 0);
}
#endif

#ifdef WGMMA_OF_TWO_WARPS
// error: a static multiple of 4 warps
#include <cohort/wgmma.cuh>
unsigned rows = wgmma_sums<block_view<64>, 64>::rows;
#endif

#ifdef WGMMA_ACROSS_WARPGROUPS
// error: starts at a multiple
#include <cohort/wgmma.cuh>
using late = squads<maker, role<4>>::view<role<4>>;
__device__ void use(late squad) { wgmma_sums<late, 64> sums{squad}; }
#endif

#ifdef WGMMA_OF_FLOATS
// error: swizzled boxes of __half
#include <cohort/wgmma.cuh>
__device__ void use(block_view<128> group,
                    box<float, swizzle::bytes_128, 32, 64> &a) {
  wgmma_sums<block_view<128>, 64>{group}.add_product(a, a);
}
#endif

// PTX

#ifdef COPY_OF_TWO_BYTES
// error: copies 4, 8 or 16
__global__ void kernel(char *at) {
  ptx::cp_async<2>(ptx::shared_cta, ptx::global, at, at);
}
#endif

#ifdef ASYNC_STORE_OF_A_BYTE
// error: st.async stores
__global__ void kernel() {
  ptx::st_async(ptx::shared_cluster, ptx::cluster_ptr<char>{}, 0, {});
}
#endif

#ifdef CTA_GROUP_OF_FOUR
// error: 1 or 2 blocks
#include <cohort/ptx.cuh>
ptx::cta_group_t<4> four;
#endif

#ifdef BARRIER_ID_OVERFLOW
// error: 16 named barriers
__global__ void kernel(block<256> group) { ptx::bar_sync<16>(32); }
#endif

#ifdef ENVREG_OVERFLOW
// error: indices 0 to 31
__global__ void kernel(block<256> group) { ptx::envreg<32>(); }
#endif

#ifdef LOAD_OF_TWO_BYTES
// error: 4 or 8 bytes
__global__ void kernel(short *from) {
  ptx::ld(ptx::acquire, ptx::gpu, ptx::global, from);
}
#endif

#ifdef STORE_TO_CONST
// error: pointer to non-const
__global__ void kernel(const int *to) {
  ptx::st(ptx::release, ptx::gpu, ptx::global, to, 1);
}
#endif
