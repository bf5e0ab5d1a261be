// Each idiom is proved free of races for all inputs, and its slip is refuted.
// RUN: %expect --checks=-cohort-global-race --verify=all %s -- -arch=sm_90 -std=c++17
#include <cassert>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

__global__ void shifted(int *out, int n) {
  __shared__ int s[512];
  s[threadIdx.x] = threadIdx.x;
  s[threadIdx.x + 256] = 0;
  __syncthreads();
  out[threadIdx.x] = s[threadIdx.x + n];
}

__global__ void shiftedEarly(int *out, int n) { // races: refuted
  __shared__ int s[512];
  s[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = s[threadIdx.x + n]; // expect: missing-sync
}

__global__ void twoBuffers(const int *in, int *out, int n) {
  __shared__ int s[2][256];
  int sum = 0;
  for (int i = 0; i < n; ++i) {
    s[i % 2][threadIdx.x] = in[i * 256 + threadIdx.x];
    __syncthreads();
    sum += s[i % 2][255 - threadIdx.x];
  }
  out[threadIdx.x] = sum;
}

__global__ void lateIteration(const int *in, int *out, int n) { // races: refuted
  __shared__ int s[256];
  int sum = 0;
  for (int i = 0; i < n; ++i) {
    s[threadIdx.x] = in[i * 256 + threadIdx.x]; // expect: missing-sync
    __syncthreads();
    sum += s[255 - threadIdx.x];
    if (i != 1000)
      __syncthreads();
  }
  out[threadIdx.x] = sum;
}

__global__ void tree(const float *in, float *out) {
  extern __shared__ float partial[];
  partial[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half)
      partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
  }
  out[threadIdx.x] = partial[0];
}

__global__ void swizzled(const float4 *in, float *out) {
  __shared__ float4 tile[16][16];
  tile[threadIdx.y][threadIdx.x ^ threadIdx.y] = in[threadIdx.y * 16 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.x ^ threadIdx.y].z;
}

__global__ void overlappingVectors(const float2 *in, float *out) { // races: refuted
  __shared__ __align__(8) float s[512];
  reinterpret_cast<float2 *>(s)[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = s[2 * (threadIdx.x ^ 32) + 1]; // expect: missing-sync
}

__global__ void carved(const int *in, int *out, int n) {
  extern __shared__ int space[];
  int *keys = space, *values = space + n;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    keys[i] = in[i];
    values[i] = i;
  }
  __syncthreads();
  out[threadIdx.x] = values[keys[0]];
}

// Only a limit on 'n' keeps the two parts apart.
__global__ void carvedByRule(int *out, int n) { // races: unknown
  extern __shared__ int space[];
  space[threadIdx.x] = 1;
  space[n + threadIdx.x] = 2;
  __syncthreads();
  out[threadIdx.x] = space[255 - threadIdx.x];
}

__global__ void carvedByAssertion(int *out, int n) {
  extern __shared__ int space[];
  assert(n >= 256);
  space[threadIdx.x] = 1;
  space[n + threadIdx.x] = 2;
  __syncthreads();
  out[threadIdx.x] = space[255 - threadIdx.x];
}

__global__ void tickets(const int *in, int *out) {
  __shared__ int count, kept[256];
  if (threadIdx.x == 0)
    count = 0;
  __syncthreads();
  if (in[threadIdx.x] > 0)
    kept[atomicAdd(&count, 1)] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x < count)
    out[threadIdx.x] = kept[threadIdx.x];
}

// A thread that adds nothing gets the same slot as the next.
__global__ void emptyTickets(const bool *in, int *out) { // races: unknown
  __shared__ int count, kept[257];
  if (threadIdx.x == 0)
    count = 0;
  __syncthreads();
  kept[atomicAdd(&count, in[threadIdx.x])] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = kept[0];
}

__global__ void plainBesideAtomic(int *out) { // races: refuted
  __shared__ int count;
  if (threadIdx.x == 0)
    count = 0;
  __syncthreads();
  atomicAdd(&count, 1);
  out[threadIdx.x] = count; // expect: missing-sync
}

__global__ void oneValue(const int *in, int *out) {
  __shared__ int found;
  found = 0;
  __syncthreads();
  if (in[threadIdx.x] > 0)
    found = 1;
  __syncthreads();
  out[threadIdx.x] = found;
}

__global__ void withinWarps(int *out) {
  __shared__ int s[256];
  s[threadIdx.x] = threadIdx.x;
  __syncwarp();
  out[threadIdx.x] = s[threadIdx.x ^ 31];
}

__global__ void acrossWarps(int *out) { // races: refuted
  __shared__ int s[256];
  s[threadIdx.x] = threadIdx.x;
  __syncwarp();
  out[threadIdx.x] = s[threadIdx.x ^ 32]; // expect: missing-sync
}

// With no iteration, nothing comes between the write and the read.
__global__ void barrierInLoop(int *out, int n) { // races: unknown
  __shared__ int s[256];
  s[threadIdx.x] = threadIdx.x;
  for (int i = 0; i < n; ++i)
    __syncthreads();
  out[threadIdx.x] = s[255 - threadIdx.x];
}

using Reduce = cub::BlockReduce<int, 256>;
using Scan = cub::BlockScan<int, 256>;
union Storage {
  Reduce::TempStorage reduce;
  Scan::TempStorage scan;
};

__global__ void storageReused(int *out) {
  __shared__ Storage storage;
  int total = Reduce(storage.reduce).Sum(threadIdx.x);
  if (threadIdx.x == 0)
    out[256] = total;
  __syncthreads();
  Scan(storage.scan).InclusiveSum(int(threadIdx.x), out[threadIdx.x]);
}

__global__ void storageReusedEarly(int *out) { // races: refuted
  __shared__ Storage storage;
  int total = Reduce(storage.reduce).Sum(threadIdx.x);
  if (threadIdx.x == 0)
    out[256] = total;
  Scan(storage.scan).InclusiveSum(int(threadIdx.x), out[threadIdx.x]); // expect: missing-sync
}

__device__ void elsewhere(int *);

__global__ void opaque() { // races: unknown, deadlocks: unknown
  __shared__ int s[256];
  elsewhere(s); // unknown
}

// The bound is safe beside a store through a loaded pointer.
__global__ void sharedBound(int **rows, const int *lengths) {
  __shared__ int length;
  if (threadIdx.x == 0)
    length = lengths[blockIdx.x];
  __syncthreads();
  for (int i = 0; i < length; ++i) {
    rows[i][threadIdx.x] = i;
    __syncthreads();
  }
}

// The test in the middle of each iteration is hard arithmetic. The proof needs
// only that the loop went on.
__global__ void twoBuffersWithBreak(const int *in, int *out, long all, long rows, long columns) {
  __shared__ int tile[2][256];
  int current = 0;
  for (int i = 0; i < 8; ++i) {
    if (blockIdx.z * 8 + i >= all / (rows * columns))
      break;
    tile[current][threadIdx.x] = in[i * rows + threadIdx.x];
    __syncthreads();
    out[i * columns + threadIdx.x] = tile[current][255 - threadIdx.x];
    current = (current + 1) % 2;
  }
}

// No run gives the sum a value, but it is not always 0.
__global__ void clearedTooLate(const float *in, float *out) { // races: refuted
  __shared__ float sums[32];
  if (threadIdx.x < 32)
    sums[threadIdx.x] = 0;
  float sum = 0;
  for (int i = threadIdx.x; i <= blockIdx.x; i += 256)
    sum += in[i];
  for (int step = 16; step > 0; step /= 2)
    sum += __shfl_xor_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0 && threadIdx.x > 0)
    sums[threadIdx.x / 32] = sum; // expect: missing-sync writes 'sums[
  __syncthreads();
  out[threadIdx.x] = sums[threadIdx.x % 32];
}

// Nothing lies past the end of dynamic memory, so the proof stands.
__global__ void readsPastDynamic(int *out) {
  extern __shared__ int slots[];
  slots[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x + 1];
}

// Another array may lie past a static one.
__global__ void writesPastStatic(int *out) { // races: unknown
  __shared__ int slots[128], other[256];
  other[threadIdx.x] = 1;
  slots[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x / 2] + other[255 - threadIdx.x];
}

void launch(int *p, float *f, int n, int threads) {
  shifted<<<1, 256>>>(p, n);
  shiftedEarly<<<1, 256>>>(p, n);
  twoBuffers<<<1, 256>>>(p, p, n);
  lateIteration<<<1, 256>>>(p, p, n);
  tree<<<1, threads, threads * sizeof(float)>>>(f, f);
  swizzled<<<1, dim3(16, 16)>>>((float4 *)f, f);
  overlappingVectors<<<1, 256>>>((float2 *)f, f);
  carved<<<1, 256, 2 * n * sizeof(int)>>>(p, p, n);
  carvedByRule<<<1, 256, 8192>>>(p, n);
  carvedByAssertion<<<1, 256, 8192>>>(p, n);
  tickets<<<1, 256>>>(p, p);
  emptyTickets<<<1, 256>>>((bool *)p, p);
  plainBesideAtomic<<<1, 256>>>(p);
  oneValue<<<1, 256>>>(p, p);
  withinWarps<<<1, 256>>>(p);
  acrossWarps<<<1, 256>>>(p);
  barrierInLoop<<<1, 256>>>(p, n);
  storageReused<<<1, 256>>>(p);
  storageReusedEarly<<<1, 256>>>(p);
  opaque<<<1, 256>>>();
  twoBuffersWithBreak<<<dim3(1, 1, n), 256>>>(p, p, threads, p[0], p[1]);
  clearedTooLate<<<n, 256>>>(f, f);
  readsPastDynamic<<<1, 256, 256 * sizeof(int)>>>(p); // expect: block-size overruns
  writesPastStatic<<<1, 256>>>(p);                       // expect: block-size overruns
  sharedBound<<<1, 256>>>((int **)p, p);
}
