// RMSNorm with one block for each row. The block size is written once, in the
// kernel's signature.
//
//   nvcc -std=c++17 -arch=native -Iinclude docs/examples/rmsnorm.cu -o rmsnorm
#include <cohort/cohort.cuh>

#include <cmath>
#include <cstdio>
#include <cstdlib>

constexpr float epsilon = 1e-5f;

__global__ void rmsnorm(cohort::block<256> block, const float *x,
                        const float *weight, float *y, unsigned width) {
  x += block.id() * width;
  y += block.id() * width;

  float squares = 0;
  for (unsigned i = block.rank(); i < width; i += block.size())
    squares += x[i] * x[i];

  float scale = rsqrtf(cohort::all_reduce(block, squares) / width + epsilon);

  for (unsigned i = block.rank(); i < width; i += block.size())
    y[i] = x[i] * scale * weight[i];
}

static void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "rmsnorm: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

int main() {
  constexpr unsigned rows = 64;
  constexpr unsigned width = 1000;
  float *x, *weight, *y;
  check(cudaMallocManaged(&x, rows * width * sizeof(float)));
  check(cudaMallocManaged(&y, rows * width * sizeof(float)));
  check(cudaMallocManaged(&weight, width * sizeof(float)));
  for (unsigned i = 0; i < rows * width; ++i)
    x[i] = std::sin(0.1f * i) * (1 + i / width);
  for (unsigned i = 0; i < width; ++i)
    weight[i] = 1 + 0.001f * i;

  check(cohort::launch(rmsnorm, cohort::blocks(rows), x, weight, y, width));
  check(cudaDeviceSynchronize());

  unsigned wrong = 0;
  for (unsigned start = 0; start < rows * width; start += width) {
    double squares = 0;
    for (unsigned i = 0; i < width; ++i)
      squares += x[start + i] * x[start + i];
    double scale = 1 / std::sqrt(squares / width + epsilon);
    for (unsigned i = 0; i < width; ++i)
      wrong +=
          !(std::abs(y[start + i] - x[start + i] * scale * weight[i]) < 1e-4);
  }
  std::printf("rmsnorm: %u of %u values wrong\n", wrong, rows * width);
  return wrong == 0 ? 0 : 1;
}
