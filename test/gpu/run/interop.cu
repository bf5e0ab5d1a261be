// cohort beside CUB, cooperative_groups and the half types in one kernel.
#include "../support/test.cuh"

#include <cohort/cooperative_groups.cuh>
#include <cohort/cub.cuh>

#include <cuda_fp16.h>

using namespace test;
namespace cg = cooperative_groups;

namespace {

using shape = cohort::hierarchy<cohort::extents<16, 4>>;
constexpr auto direct = cub::BLOCK_LOAD_DIRECT;
static_assert(std::is_same_v<cohort::cub_load<shape, int, 2>,
                             cub::BlockLoad<int, 16, 2, direct, 4, 1>>);
static_assert(
    std::is_same_v<cohort::cub_store<shape, int, 2>,
                   cub::BlockStore<int, 16, 2, cub::BLOCK_STORE_DIRECT, 4, 1>>);
static_assert(std::is_same_v<cohort::cub_exchange<shape, int, 2>,
                             cub::BlockExchange<int, 16, 2, false, 4, 1>>);
static_assert(std::is_same_v<cohort::cub_radix_sort<cohort::block<64>, int, 2>,
                             cub::BlockRadixSort<int, 64, 2>>);

__global__ void with_cub(cohort::block<16, 4> block, int *checks) {
  using reducer = cohort::cub_reduce<decltype(block), unsigned>;
  using scanner = cohort::cub_scan<decltype(block), unsigned>;
  __shared__ reducer::TempStorage reducing;
  __shared__ scanner::TempStorage scanning;

  unsigned value = hash(block.rank());
  unsigned total = cohort::broadcast(block, reducer(reducing).Sum(value));
  CHECK(total == cohort::all_reduce(block, value));
  unsigned before;
  scanner(scanning).ExclusiveSum(value, before);
  CHECK(before == cohort::exclusive_scan(block, value));
}

__global__ void with_cg(cohort::grid<cohort::block<16, 4>> grid, int *checks) {
  cg::thread_block block = cohort::to_cg(grid.block());
  CHECK(cohort::from_cg<16, 4>(block).rank() == block.thread_rank());
  auto tile = cohort::to_cg(cohort::tile<8>{grid.block()});
  CHECK(cohort::from_cg(tile).id() == tile.meta_group_rank());
  CHECK(cohort::to_cg(cohort::this_warp{}).thread_rank() ==
        cohort::ptx::laneid());

  // Both libraries' grid barriers use the driver's one counter.
  cg::grid_group whole = cohort::to_cg(grid);
  for (unsigned round = 1; round <= 6; ++round) {
    stagger(round);
    CHECK(cohort::all_reduce(grid, round) == round * whole.size());
    whole.sync();
    if (round % 3 == 0)
      cohort::from_cg(whole).sync();
  }
  CHECK(grid.rank() == whole.thread_rank());
#if __CUDA_ARCH__ >= 900 && defined(_CG_HAS_CLUSTER_GROUP)
  auto cluster = cohort::to_cg(grid.cluster());
  CHECK(cohort::from_cg(cluster).rank() == cluster.thread_rank());
#endif
}

__global__ void with_halves(cohort::block<128> block, int *checks) {
  __half2 pair = __floats2half2_rn(1, static_cast<float>(block.rank()));
  __half2 peak = cohort::all_reduce(
      block, pair, [](__half2 a, __half2 b) { return __hmax2(a, b); });
  CHECK(__low2float(peak) == 1 && __high2float(peak) == 127);
  CHECK(__half2float(cohort::inclusive_scan(block, pair.x)) ==
        block.rank() + 1);
}

} // namespace

TEST(interop_with_halves) {
  RUN(with_halves, cohort::blocks(1), device_checks{});
}

TEST(interop_with_cub) { RUN(with_cub, cohort::blocks(2), device_checks{}); }

TEST(interop_with_cooperative_groups) {
  RUN(with_cg, cohort::blocks(3, 2).cooperative(), device_checks{});
}
