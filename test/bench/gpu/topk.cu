// The top-k example, beside a radix selection written by hand and CUB's sort.
#include "by_hand.cuh"

#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>

#define WITHOUT_MAIN
#include "../../../docs/examples/topk.cu"

namespace bench {
namespace {

using result = cohort::indexed<float>;

/// For widths that are multiples of 4, and no NaN. Each thread owns one digit.
__global__ void __launch_bounds__(threads, 5)
    top_k_by_hand(const float *x, unsigned width, unsigned k, result *best) {
  __shared__ unsigned counts[256];
  __shared__ uint3 found;
  __shared__ unsigned taken[2];
  auto *in =
      reinterpret_cast<const float4 *>(x + std::size_t{blockIdx.x} * width);
  alignas(16) float row[items];
  for (unsigned i = 0; i < items / 4; ++i) {
    float4 padding{-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    reinterpret_cast<float4 *>(row)[i] = i * threads + threadIdx.x < width / 4
                                             ? in[i * threads + threadIdx.x]
                                             : padding;
  }
  unsigned keys[items];
  for (unsigned i = 0; i < items; ++i)
    keys[i] =
        __float_as_uint(row[i]) ^ (__float_as_int(row[i]) >> 31 | 1U << 31);
  counts[threadIdx.x] = 0;
  if (threadIdx.x < 2)
    taken[threadIdx.x] = 0;
  __syncthreads();

  unsigned high = ~0U;
  unsigned low = 0;
  unsigned ties = k;
#pragma unroll
  for (int shift = 24; shift >= 0; shift -= 8) {
    for (unsigned key : keys)
      if ((high ^ key) >> shift < 256)
        atomicAdd(counts + ((high ^ key) >> shift), 1);
    __syncthreads();
    unsigned count = counts[threadIdx.x];
    counts[threadIdx.x] = 0;
    unsigned total;
    unsigned before = by_hand::exclusive_sum<threads / 32>(count, total);
    if (before < ties && ties <= before + count)
      found = {255 - threadIdx.x, ties - before, count};
    __syncthreads();
    low |= found.x << shift;
    high = low | ((1U << shift) - 1);
    ties = found.y;
    if (ties == found.z)
      break;
  }

  best += std::size_t{blockIdx.x} * k;
  for (unsigned i = 0; i < items; ++i) {
    if (keys[i] >= low) {
      bool is_tie = keys[i] <= high;
      unsigned slot = atomicAdd(taken + is_tie, 1) + (is_tie ? k - ties : 0);
      if (slot < k)
        best[slot] = {row[i], (i / 4 * threads + threadIdx.x) * 4 + i % 4};
    }
  }
}

/// This CUB has no selection, so it sorts.
__global__ void __launch_bounds__(threads)
    top_k_by_cub(const float *x, unsigned width, unsigned k, result *best) {
  using sorter = cub::BlockRadixSort<float, threads, items, unsigned>;
  __shared__ sorter::TempStorage storage;
  float row[items];
  unsigned columns[items];
  cub::LoadDirectStriped<threads>(
      threadIdx.x, x + std::size_t{blockIdx.x} * width, row, width, -INFINITY);
  for (unsigned i = 0; i < items; ++i)
    columns[i] = i * threads + threadIdx.x;
  sorter(storage).SortDescendingBlockedToStriped(row, columns);
  best += std::size_t{blockIdx.x} * k;
  for (unsigned i = 0; i < items; ++i)
    if (i * threads + threadIdx.x < k)
      best[i * threads + threadIdx.x] = {row[i], columns[i]};
}

constexpr unsigned width = threads * items;
constexpr unsigned rows = 1 << 15;

void compare(const float *x, unsigned k) {
  buffer<result> ours(rows * k), hand(rows * k), cub(rows * k);
  auto run = [&](auto kernel, result *best) {
    return [=] {
      return cohort::launch(kernel, cohort::blocks(rows).threads<threads>(), x,
                            width, k, best);
    };
  };
  std::vector<double> times =
      measure({run(top_k_rows, ours.data), run(top_k_by_hand, hand.data),
               run(top_k_by_cub, cub.data)});
  auto last_row = [&](const buffer<result> &best) {
    std::vector<float> values;
    for (result chosen : best.read(k, (rows - 1) * k))
      values.push_back(chosen.value);
    std::sort(values.begin(), values.end());
    return values;
  };
  require(last_row(ours) == last_row(cub) && last_row(hand) == last_row(cub),
          "top-k");
  print_kernel_row("k =", k, times);
}

} // namespace

BENCHMARK(topk) {
  buffer<float> x(rows * width);
  randomize(x.data, rows * width);
  print_heading({"Top-k", "Cohort", "By hand", "CUB", "Ratio"});
  for (unsigned k : {8, 64, 512, 2048})
    compare(x.data, k);
}

} // namespace bench
