// Hierarchies, sub-group queries and elections.
#include "../support/test.cuh"

using namespace test;
using cohort::dynamic;
using cohort::extents;
using cohort::hierarchy;
namespace level = cohort::level;

namespace {

using fixed = hierarchy<extents<8, 6>, extents<2>, extents<4, 3>>;
static_assert(fixed::block_extents::y == 6 && fixed::block_extents::z == 1);
static_assert(fixed::static_count(level::thread, level::block) == 48);
static_assert(fixed::static_count(level::warp, level::cluster) == 4);
static_assert(fixed::static_count(level::thread, level::grid) == 48 * 12);
static_assert(fixed::static_count(level::cluster, level::grid) == 6);
static_assert(!fixed::is_static(level::thread, level::warp));

using mixed = hierarchy<extents<8, dynamic>>;
static_assert(mixed::block_extents::x == 8 && !mixed::block_extents::is_static);
static_assert(!mixed::is_static(level::thread, level::block));
static_assert(hierarchy<extents<64>>::static_count(level::thread,
                                                   level::warp) == 32);

static_assert(std::is_empty_v<fixed> &&
              std::is_empty_v<cohort::block_view<256>>);
static_assert(std::is_move_constructible_v<cohort::block<256>> &&
              !std::is_copy_constructible_v<cohort::block<256>> &&
              !std::is_copy_constructible_v<cohort::cluster<>> &&
              !std::is_copy_constructible_v<cohort::grid<>>);
static_assert(std::is_trivially_copyable_v<cohort::block_view<256>> &&
              std::is_trivially_copyable_v<cohort::grid_view<>>);

template <class Hierarchy> __global__ void asking(Hierarchy h, int *checks) {
  unsigned thread = linear_thread();
  unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  unsigned warps = (threads + 31) / 32;
  unsigned block =
      blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  unsigned blocks = gridDim.x * gridDim.y * gridDim.z;

  CHECK(h.rank(level::thread, level::warp) == cohort::ptx::laneid());
  CHECK(h.count(level::thread, level::warp) ==
        min(32U, threads - thread / 32 * 32));
  CHECK(h.rank(level::thread, level::block) == thread);
  CHECK(h.count(level::thread, level::block) == threads);
  CHECK(h.rank(level::warp, level::grid) == block * warps + thread / 32);
  CHECK(h.count(level::warp, level::grid) == blocks * warps);
  CHECK(h.rank(level::thread, level::grid) == block * threads + thread);
  CHECK(h.count(level::block, level::grid) == blocks);
  CHECK(h.rank(level::cluster, level::grid) == block);
  CHECK(h.count(level::thread, level::cluster) == threads);
  CHECK(h.index(level::thread, level::grid).y ==
        blockIdx.y * blockDim.y + threadIdx.y);
  CHECK(h.dims(level::thread, level::grid).z == gridDim.z * blockDim.z);

  cohort::this_block group{h};
  static_assert(
      std::is_same_v<decltype(group), decltype(h.group_by(level::block))>);
  static_assert(std::is_same_v<typename decltype(group)::extents,
                               typename Hierarchy::block_extents>);
  CHECK(group.id() == block && group.count() == blocks);
  CHECK(h.group_by(level::thread).id() == thread);
  CHECK(h.group_by(level::warp).id() == thread / 32);
  CHECK(h.group_by(level::cluster).size() == threads);
  CHECK(h.group_by(level::grid).rank() == block * threads + thread);
}

template <class Group>
__device__ void check_part(Group part, unsigned parent_rank,
                           unsigned parent_size, int *checks) {
  constexpr unsigned width = Group::max_size();
  CHECK(part.rank() == parent_rank % width && part.id() == parent_rank / width);
  CHECK(part.count() == (parent_size + width - 1) / width);
  CHECK(part.size() == min(width, parent_size - parent_rank / width * width));
  CHECK(part.is_root_rank() == (parent_rank % width == 0));
  CHECK(part.first_thread() == linear_thread() / width * width);
  CHECK(__match_any_sync(cohort::this_warp{}.mask(), part.first_thread()) ==
        part.mask());
}

/// Each group adds 1 through a kept election, and 1 through `invoke_one`.
template <class Group>
__device__ void elect_in(const Group &group, unsigned *count, int *checks) {
  auto leader = cohort::elect(group);
  CHECK(cohort::all_reduce(group, leader ? 1 : 0) == 1);
  if (leader)
    atomicAdd(count, 1);
  cohort::invoke_one(group, [](unsigned *to) { atomicAdd(to, 1); }, count);
}

__global__ void dividing(cohort::block<> block, unsigned *counts, int *checks) {
  cohort::warp warp{block};
  cohort::tile<8> tile{warp};
  check_part(warp, block.rank(), block.size(), checks);
  check_part(cohort::warp{cohort::this_warp{}}, block.rank(), block.size(),
             checks);
  check_part(tile, warp.rank(), warp.size(), checks);
  check_part(cohort::tile<4>{block}, block.rank(), block.size(), checks);
  check_part(cohort::tile<2>{tile}, tile.rank(), tile.size(), checks);
  check_part(cohort::this_thread{}, block.rank(), block.size(), checks);

  elect_in(block, counts, checks);
  elect_in(warp, counts + 1, checks);
  elect_in(tile, counts + 2, checks);

  __shared__ unsigned cells[1024];
  cells[block.rank()] = block.rank();
  tile.wait(tile.arrive());
  CHECK(cells[tile.first_thread() + tile.size() - 1 - tile.rank()] ==
        tile.first_thread() + tile.size() - 1 - tile.rank());
}

/// The annotations change nothing in a build.
struct COHORT_GROUP(block) own_group {};
COHORT_COLLECTIVE(block) __device__ int annotated(own_group, int a, int b) {
  COHORT_REQUIRE_BLOCK(48);
  return COHORT_UNIFORM(block, max(a, b));
}

__global__ void annotating(int *checks) { CHECK(annotated({}, 2, 3) == 3); }

} // namespace

TEST(hierarchy_queries) {
  auto grid = cohort::blocks(3, 2, 2);
  RUN(asking<hierarchy<extents<5, 3, 7>>>, grid, device_checks{});
  RUN(asking<mixed>, grid.threads(8, 6), device_checks{});
  for (dim3 shape : {dim3{1}, dim3{17}, dim3{1024}, dim3{3, 11, 2}})
    RUN(asking<hierarchy<>>, grid.threads(shape), device_checks{});

  auto config = cohort::blocks<3, dynamic>(2).threads<dynamic, 4>(9);
  using flowed = decltype(config)::hierarchy_type;
  static_assert(std::is_same_v<flowed, hierarchy<extents<dynamic, 4>, extents<>,
                                                 extents<3, dynamic>>>);
  RUN(asking<flowed>, config, device_checks{});
}

TEST(sub_groups_and_elections) {
  for (dim3 shape : {dim3{1}, dim3{17}, dim3{33}, dim3{48}, dim3{256},
                     dim3{1024}, dim3{7, 9}, dim3{5, 3, 7}}) {
    unsigned threads = shape.x * shape.y * shape.z;
    device_array<unsigned> counts(3);
    RUN(dividing, cohort::blocks(1).threads(shape), counts.data(),
        device_checks{});
    EXPECT(counts.read() == std::vector<unsigned>{2, (threads + 31) / 32 * 2,
                                                  (threads + 7) / 8 * 2});
  }
}

TEST(annotations_are_inert) {
  RUN(annotating, cohort::blocks(1).threads(48), device_checks{});
}
