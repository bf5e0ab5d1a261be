// RMSNorm with one block for each row. The block size is written once, in the
// kernel's signature.
//
//   nvcc -std=c++17 -arch=native -Iinclude docs/examples/rmsnorm.cu -o rmsnorm
#include <cohort/cohort.cuh>

#include <cmath>
#include <cstdio>
#include <cstdlib>

constexpr float epsilon = 1e-5f;

/// Each thread keeps its part of the row in registers, so `x` is read once.
template <unsigned Width>
__global__ void rmsnorm(cohort::block<256> block, const float4 *x,
                        const float4 *weight, float4 *y) {
  static_assert(Width % 4 == 0, "rows are read four floats at a time");
  constexpr unsigned vectors = Width / 4;
  constexpr unsigned threads = decltype(block)::static_size;
  constexpr unsigned each = (vectors + threads - 1) / threads;
  x += block.id() * vectors;
  y += block.id() * vectors;

  float4 part[each];
  for (unsigned i = 0; i < each; ++i) {
    unsigned at = i * threads + block.rank();
    part[i] = at < vectors ? x[at] : float4{};
  }
  float squares = 0;
  for (float4 v : part)
    squares += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;

  float scale = rsqrtf(cohort::all_reduce(block, squares) / Width + epsilon);

  for (unsigned i = 0; i < each; ++i) {
    unsigned at = i * threads + block.rank();
    if (at < vectors) {
      float4 v = part[i];
      float4 w = weight[at];
      y[at] = {v.x * scale * w.x, v.y * scale * w.y, v.z * scale * w.z,
               v.w * scale * w.w};
    }
  }
}

static void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "rmsnorm: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

static float4 *by_fours(float *values) {
  return reinterpret_cast<float4 *>(values);
}

int main() {
  constexpr unsigned rows = 64;
  constexpr unsigned width = 3000;
  float *x, *weight, *y;
  check(cudaMallocManaged(&x, rows * width * sizeof(float)));
  check(cudaMallocManaged(&y, rows * width * sizeof(float)));
  check(cudaMallocManaged(&weight, width * sizeof(float)));
  for (unsigned i = 0; i < rows * width; ++i)
    x[i] = std::sin(0.1f * i) * (1 + i / width);
  for (unsigned i = 0; i < width; ++i)
    weight[i] = 1 + 0.001f * i;

  check(cohort::launch(rmsnorm<width>, cohort::blocks(rows), by_fours(x),
                       by_fours(weight), by_fours(y)));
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
