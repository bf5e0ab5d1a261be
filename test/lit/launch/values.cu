// Block sizes: constants, sets and ranges, and what the program supplies.
// RUN: cohort-launches %s | FileCheck %s --match-full-lines --implicit-check-not={{.}}
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

__global__ void k() {}
template <int N> __global__ void fixed() {}
bool accepts(int threads);
int measure(const void *data);
int architecture();

void constants() {
  k<<<1, 128>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 128
  k<<<1, dim3(16, 4, 2)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 16x4x2
  dim3 shape;
  shape.x = 8;
  shape.y = shape.x * 2;
  k<<<1, shape>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 8x16
  k<<<1, 2048>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 2048
  k<<<1, dim3(32, 0)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32x0
  k<<<1, (int)std::ceil(100 / 32.0) * 32>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 128
  k<<<1, (int)std::pow(2, std::ceil(std::log2(300.0)))>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 512
}

void unknowns(int n, dim3 shape, const int *sizes) {
  k<<<1, n>>>();
  // CHECK: values.cu:[[@LINE-1]]: k ?
  k<<<1, shape>>>();
  // CHECK: values.cu:[[@LINE-1]]: k ?x?x?
  k<<<1, sizes[n]>>>();
  // CHECK: values.cu:[[@LINE-1]]: k ?
  k<<<1, (n + 31) / 32 * 32>>>();
  // CHECK: values.cu:[[@LINE-1]]: k %32?
  k<<<1, (n + 31) & ~31>>>();
  // CHECK: values.cu:[[@LINE-1]]: k %32?
  k<<<1, 1 << n>>>();
  // CHECK: values.cu:[[@LINE-1]]: k ^2?
}

void clamps(int n, size_t size, long long wide, int other, const void *data) {
  k<<<1, std::min(n, 1024)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..1024, k 1024
  k<<<1, min(n, 512)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..511, k 512
  k<<<1, std::min<size_t>(size, 256)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..256, k 256
  k<<<1, std::min<long long>(wide, 256)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..256, k 256
  k<<<1, std::min((n + 31) / 32 * 32, 1024)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32..1024%32, k 1024
  k<<<1, (std::min(n, 1024) + 31) / 32 * 32>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32..1024%32, k 1024
  k<<<1, std::clamp(n, 32, 256)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32, k 32..256, k 256
  k<<<1, std::max(n, 32)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32, k 32..?
  k<<<1, std::min(n, other)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..2147483646?, k ?
  k<<<1, std::min(n / 4, 128)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..128, k 128
  k<<<1, std::min(measure(data), 1024)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..1024, k 1024
  k<<<1, dim3(std::min(n, 32), std::min(other, 8))>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..32x1..8, k 1..32x8, k 32x1..8, k 32x8
}

void bounded(int n) {
  if (n > 1024)
    return;
  k<<<1, n>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..1024?
}

void asserted(int n) {
  assert(n % 64 == 0 && n >= 128 && n <= 512);
  k<<<1, n>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 128..512%64?
}

void thrown(int n) {
  if (n != 64 && n != 192)
    throw std::invalid_argument("n");
  k<<<1, n>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 64, k 192
}

void powerOfTwo(int n) {
  if (n & (n - 1))
    std::abort();
  k<<<1, std::min(n, 1024)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..1024^2?, k 1024
}

void largeOnly(int n) {
  if (n >= 1024)
    k<<<1, std::min(n, 1024)>>>();
    // CHECK: values.cu:[[@LINE-1]]: k 1024
}

void cases(int width) {
  switch (width) {
  case 64: fixed<64><<<1, width>>>(); break;
  // CHECK: values.cu:[[@LINE-1]]: fixed<64> 64
  case 96:
  case 128: fixed<128><<<1, width>>>(); break;
  // CHECK: values.cu:[[@LINE-1]]: fixed<128> 96, fixed<128> 128
  default: k<<<1, width>>>();
  // CHECK: values.cu:[[@LINE-1]]: k ?
  }
}

void tied(int n) {
  int threads = n < 1000 ? 64 : n < 5000 ? 128 : 256;
  if (n < 1000)
    fixed<64><<<1, threads>>>();
    // CHECK: values.cu:[[@LINE-1]]: fixed<64> 64
  else if (n >= 5000)
    fixed<256><<<1, threads>>>();
    // CHECK: values.cu:[[@LINE-1]]: fixed<256> 256
  else
    fixed<128><<<1, threads>>>();
    // CHECK: values.cu:[[@LINE-1]]: fixed<128> 128
}

void tiedByArithmetic(int n) {
  int threads = n % 4 == 0 ? 64 : 96;
  if ((n & 3) == 0)
    fixed<64><<<1, threads>>>();
    // CHECK: values.cu:[[@LINE-1]]: fixed<64> 64
}

void tiedByOrder(int a, int b) {
  int threads = a < b ? 64 : 96;
  if (b - a > 0)
    fixed<64><<<1, threads>>>();
    // CHECK: values.cu:[[@LINE-1]]: fixed<64> 64, fixed<64> 96?
}

void askedTwice(const void *data) {
  int threads = measure(data) > 100 ? 256 : 64;
  if (measure(data) > 100)
    fixed<256><<<1, threads>>>();
    // CHECK: values.cu:[[@LINE-1]]: fixed<256> 64?, fixed<256> 256?
}

void vetted() {
  for (int threads : {64, 96})
    if (accepts(threads))
      k<<<1, threads>>>();
      // CHECK: values.cu:[[@LINE-1]]: k 64?, k 96?
}

void byArchitecture() {
  k<<<1, architecture() >= 800 ? 256 : 128>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 128?, k 256?
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  if (device.major >= 8)
    fixed<1><<<1, 256>>>();
    // CHECK: values.cu:[[@LINE-1]]: fixed<1> 256?
  else
    fixed<1><<<1, 128>>>();
    // CHECK: values.cu:[[@LINE-1]]: fixed<1> 128?
}

void fromDevice() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  if (device.major < 9)
    return;
  k<<<1, device.maxThreadsPerBlock>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1024
  k<<<1, dim3(device.warpSize, device.maxThreadsDim[2])>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32x64
  int most = 0;
  cudaDeviceGetAttribute(&most, cudaDevAttrMaxThreadsPerBlock, 0);
  k<<<1, most / 2>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 512
}

void suggested(int n) {
  int grid = 0, threads = 0;
  cudaOccupancyMaxPotentialBlockSize(&grid, &threads, k);
  k<<<grid, threads>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32..1024%32b
  fixed<2><<<grid, threads>>>();
  // CHECK: values.cu:[[@LINE-1]]: fixed<2> 32..1024%32?
  k<<<grid, std::min(threads, 96)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32b, k 64b, k 96b
  while (threads & (threads - 1))
    threads &= threads - 1;
  k<<<grid, threads>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32b, k 64b, k 128b, k 256b, k 512b, k 1024b
  cudaOccupancyMaxPotentialBlockSize(&grid, &threads, k, 0, 256);
  k<<<grid, threads>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32..256%32b
}

void withinBound() {
  cudaFuncAttributes limits;
  cudaFuncGetAttributes(&limits, k);
  k<<<1, limits.maxThreadsPerBlock>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1..1024b?
  for (int threads : {512, 1024})
    if (threads <= limits.maxThreadsPerBlock)
      k<<<1, threads>>>();
      // CHECK: values.cu:[[@LINE-1]]: k 512b, k 1024b
}

void loops(int n, int repeats) {
  for (int threads : {64, 96})
    k<<<1, threads>>>();
    // CHECK: values.cu:[[@LINE-1]]: k 64, k 96
  for (int threads = 32; threads <= 1024; threads *= 2)
    for (int i = 0; i < 1000; ++i)
      k<<<1, threads>>>();
      // CHECK: values.cu:[[@LINE-1]]: k 32, k 64, k 128, k 256, k 512, k 1024
  for (int threads = 32; threads <= 128; threads += 32)
    for (int i = 0; i < repeats; ++i)
      k<<<1, threads>>>();
      // CHECK: values.cu:[[@LINE-1]]: k 32, k 64, k 96, k 128
  int width = 64;
  while (width < 512 && width < n)
    width *= 2;
  k<<<1, width>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 64, k 128, k 256, k 512
  for (int threads = 32; threads <= n; threads += 32)
    k<<<1, threads>>>();
    // CHECK: values.cu:[[@LINE-1]]: k 32, k 64, k 96, k 96..%32?
}

static int floorPowerOfTwo(int n) {
  int power = 1;
  while (power * 2 <= n)
    power *= 2;
  return power;
}

void rounded(int n) {
  k<<<1, floorPowerOfTwo(768)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 512
  k<<<1, floorPowerOfTwo(std::min(n, 100))>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 1, k 2, k 4, k 8, k 16, k 32, k 64
}

void changedLate(int n) {
  int threads = 64;
  for (int i = 0; i < n; ++i) {
    k<<<1, threads>>>();
    // CHECK: values.cu:[[@LINE-1]]: k 64, k 64..%32?
    if (i == 500)
      threads = 96;
  }
}

void fromCommandLine(int argc, char **argv) {
  int threads = 256;
  if (argc > 1)
    threads = std::atoi(argv[1]);
  k<<<1, threads>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 256, k ?
  std::sscanf(argv[2], "%d", &threads);
  k<<<1, threads>>>();
  // CHECK: values.cu:[[@LINE-1]]: k ?
}

void caught(const void *data) {
  int threads = 64;
  try {
    measure(data);
  } catch (...) {
    threads = 32;
    fixed<3><<<1, 8>>>();
    // CHECK: values.cu:[[@LINE-1]]: fixed<3> 8
  }
  k<<<1, threads>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 32?, k 64
}

void unbounded(int n) {
  int threads = 256;
  while (threads < n)
    threads *= 2;
  k<<<1, std::min(threads, 1024)>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 256, k 512, k 1024
  k<<<1, threads>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 256?, k 512?, k 1024?, k 2048?{{(, k [0-9.%^]*\?)+}}
}

void cached(bool wide) {
  static const int threads = wide ? 96 : 64;
  k<<<1, threads>>>();
  // CHECK: values.cu:[[@LINE-1]]: k 64, k 96, k ?
}
