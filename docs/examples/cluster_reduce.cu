// Softmax with a cluster of four blocks for each row. The reductions cross the
// blocks through distributed shared memory, which needs sm_90 or later.
//
//   nvcc -std=c++17 -arch=sm_90 -Iinclude docs/examples/cluster_reduce.cu
#include <cohort/cohort.cuh>

#include <cmath>
#include <cstdio>
#include <cstdlib>

constexpr unsigned blocks_per_row = 4;
using row_cluster = cohort::cluster<cohort::block<256>, blocks_per_row>;

__global__ void softmax(row_cluster cluster, const float *x, float *y,
                        unsigned width) {
  x += cluster.id() * width;
  y += cluster.id() * width;

  float peak = -INFINITY;
  for (unsigned i = cluster.rank(); i < width; i += cluster.size())
    peak = fmaxf(peak, x[i]);
  peak = cohort::all_reduce(cluster, peak, cohort::maximum{});

  float total = 0;
  for (unsigned i = cluster.rank(); i < width; i += cluster.size())
    total += expf(x[i] - peak);
  total = cohort::all_reduce(cluster, total);

  for (unsigned i = cluster.rank(); i < width; i += cluster.size())
    y[i] = expf(x[i] - peak) / total;
}

static void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "cluster_reduce: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

int main() {
  constexpr unsigned rows = 8;
  constexpr unsigned width = 50000;
  float *x, *y;
  check(cudaMallocManaged(&x, rows * width * sizeof(float)));
  check(cudaMallocManaged(&y, rows * width * sizeof(float)));
  for (unsigned i = 0; i < rows * width; ++i)
    x[i] = 100 + 5 * std::sin(0.37f * i);

  // The launch takes the cluster's size from the kernel, as it does the
  // block's.
  check(cohort::launch(softmax, cohort::blocks(rows * blocks_per_row), x, y,
                       width));
  check(cudaDeviceSynchronize());

  unsigned wrong = 0;
  for (unsigned start = 0; start < rows * width; start += width) {
    double total = 0;
    for (unsigned i = 0; i < width; ++i)
      total += std::exp(double{x[start + i]});
    for (unsigned i = 0; i < width; ++i) {
      double expected = std::exp(double{x[start + i]}) / total;
      wrong += !(std::abs(y[start + i] / expected - 1) < 1e-4);
    }
  }
  std::printf("cluster_reduce: %u of %u values wrong\n", wrong, rows * width);
  return wrong == 0 ? 0 : 1;
}
