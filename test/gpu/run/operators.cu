// The built-in operators, at the edges of their types.
#include "../support/test.cuh"

#include <climits>
#include <cmath>
#include <cuda_fp16.h>

using namespace test;

namespace {

template <class Block> __device__ void check_words(Block &&block, int *checks) {
  int rank = static_cast<int>(block.rank());
  unsigned bit = 1U << (rank % 30);
  using cohort::all_reduce;
  CHECK(all_reduce(block, INT_MAX - rank, cohort::minimum{}) == INT_MAX - 159);
  CHECK(all_reduce(block, INT_MIN + rank, cohort::maximum{}) == INT_MIN + 159);
  CHECK(all_reduce(block, ~0U - rank, cohort::minimum{}) == ~0U - 159);
  CHECK(all_reduce(block, 80U - rank, cohort::maximum{}) == ~0U);
  CHECK(all_reduce(block, ~bit, cohort::bit_and{}) == 0xc0000000);
  CHECK(all_reduce(block, bit, cohort::bit_or{}) == 0x3fffffff);
  CHECK(all_reduce(block, bit, cohort::bit_xor{}) == 0x3ffffc00);
}

__global__ void on_integers(cohort::block<160> block, int *checks) {
  check_words(block, checks);
  check_words(block.view(), checks);
  check_words(cohort::this_block<>{}, checks);
  int rank = static_cast<int>(block.rank());
  CHECK(cohort::all_reduce(block, 1LL << 40) == 160LL << 40);

  auto total = cohort::reduce(block, rank);
  CHECK(total.is_root() == (rank == 0));
  CHECK(!total.is_root() || total.value() == 159 * 80);
  CHECK(cohort::broadcast(block, total) == 159 * 80);
}

__global__ void on_narrow_integers(cohort::block<320> block, int *checks) {
  int rank = static_cast<int>(block.rank());
  auto byte = static_cast<unsigned char>(200);
  CHECK(cohort::exclusive_scan(block, rank % 2 == 0) == (rank + 1) / 2);
  CHECK(cohort::inclusive_scan(block, static_cast<signed char>(-1)) ==
        -rank - 1);
  CHECK(cohort::exclusive_scan(block, byte, 1000) == 1000 + 200 * rank);
  CHECK(cohort::all_reduce(cohort::warp{block}, short{30000}) == 32 * 30000);
  CHECK(cohort::all_reduce(block, byte, [](int a, int b) { return a + b; }) ==
        64000);
  CHECK(cohort::all_reduce(block, rank % 200 * 5,
                           [](int a, int b) { return a || b; }) == 1);
  static_assert(std::is_same_v<decltype(cohort::all_reduce(block, byte,
                                                           cohort::maximum{})),
                               unsigned char>);

  bool flags[] = {true, false, true};
  int before[3];
  cohort::exclusive_scan(block, flags, before);
  CHECK(before[0] == 2 * rank && before[2] == 2 * rank + 1);
  CHECK(cohort::all_reduce(block, flags) == 640);

  cohort::root_only<short> narrowed = cohort::reduce(block, short{3});
  CHECK(cohort::broadcast(block, narrowed) == 960);
  CHECK(cohort::broadcast(block.view(), cohort::reduce(block, true)) == 320);
}

struct halves {
  __half2 pair[2];
};

__global__ void on_halves(cohort::block<64> block, int *checks) {
  halves own{{__floats2half2_rn(1, 2), __floats2half2_rn(block.rank(), 0)}};
  halves total = cohort::all_reduce(block, own, [](halves a, const halves &b) {
    return halves{
        {__hadd2(a.pair[0], b.pair[0]), __hadd2(a.pair[1], b.pair[1])}};
  });
  CHECK(__high2float(total.pair[0]) == 128 &&
        __low2float(total.pair[1]) == 2016);
}

template <class Group>
__device__ void check_floats(Group &&group, float x, float y, int *checks) {
  using cohort::all_reduce;
  bool last = group.rank() == group.size() - 1;
  CHECK(isnan(all_reduce(group, NAN, cohort::maximum{})));
  CHECK(all_reduce(group, last ? -INFINITY : NAN, cohort::maximum{}) ==
        -INFINITY);
  CHECK(all_reduce(group, last ? -2.0f : -1.0f, cohort::minimum{}) == -2.0f);
  CHECK(isnan(all_reduce(group, last ? NAN : 1.0f)));

  // Inexact sums, with a product that the compiler would like to fuse.
  float total = all_reduce(group, x * y);
  CHECK(total == cohort::broadcast(group, total));
  total = all_reduce(group, x * x, [](float a, float b) { return a + b; });
  CHECK(total == cohort::broadcast(group, total));
}

template <unsigned... E>
__global__ void __launch_bounds__(1024)
    on_floats(cohort::block<E...> block, int *checks) {
  unsigned seed = blockIdx.x * 1024 + block.rank();
  float x = static_cast<float>(hash(seed)) * 1e-9f;
  float y = static_cast<float>(hash(~seed)) * 1e-9f - 2;
  check_floats(block, x, y, checks);
  check_floats(cohort::warp{block}, x, y, checks);
}

/// A handle keeps its state across real calls.
__device__ __noinline__ int total_of(cohort::block<96> &block, int value) {
  return cohort::all_reduce(block, value);
}

__device__ __noinline__ int total_in_any(cohort::block_view<> block,
                                         int value) {
  return cohort::all_reduce(block, value);
}

__global__ void calling(cohort::block<96> block, int *checks) {
  for (int round = 0; round < 30; ++round) {
    stagger(round);
    CHECK((round % 3 == 2 ? total_in_any(block, round)
                          : total_of(block, round)) == 96 * round);
  }
}

} // namespace

TEST(operators_in_called_functions) {
  RUN(calling, cohort::blocks(4), device_checks{});
}

TEST(operators_on_integers) {
  RUN(on_integers, cohort::blocks(1), device_checks{});
}

TEST(operators_promote_narrow_integers) {
  RUN(on_narrow_integers, cohort::blocks(1), device_checks{});
}

TEST(operators_on_a_struct_of_halves) {
  RUN(on_halves, cohort::blocks(1), device_checks{});
}

TEST(operators_on_floats) {
  auto grid = cohort::blocks(brief() ? 1 : 50);
  RUN(on_floats<256>, grid, device_checks{});
  for (unsigned threads : {17, 160, 993})
    RUN(on_floats<>, grid.threads(threads), device_checks{});
}
