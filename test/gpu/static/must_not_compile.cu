// Each case must fail to compile, and its first error must hold the given text.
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

#ifdef CLUSTER_SCAN
// error: go up to a block
__global__ void kernel(cluster<> group) { (void)inclusive_scan(group, 1); }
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
// error: deleted
__device__ void use(pipeline<int, 2, maker, taker> pipe,
                    crew::view<maker> squad) {
  int &late = *pipe.produce(squad);
}
#endif

// PTX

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
