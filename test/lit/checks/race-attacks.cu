// Kernels that race for some input, and are written to fool the proof.
// RUN: %cohort-tidy --verify=all %s -- -arch=sm_90 -std=c++17 2>&1 | FileCheck %s
// CHECK: free of races: 0 kernels proved
#include <cohort/annotations.h>

#define KERNEL(name) __global__ void name(int *out, const int *in, int n)
#define SHARED __shared__ int s[1024]; const int t = threadIdx.x

KERNEL(wrappingStride) {
  SHARED;
  s[(unsigned char)(t * 2)] = t;
  __syncthreads();
  out[t] = s[t];
}
KERNEL(strideMayBeZero) {
  SHARED;
  s[t * (n & 3)] = t;
  __syncthreads();
  out[t] = s[t];
}
KERNEL(flipSkipsOnce) {
  SHARED;
  for (int i = 0, stage = 0; i < n; ++i) {
    s[stage * 256 + t] = in[i];
    __syncthreads();
    out[t] += s[stage * 256 + 255 - t];
    stage ^= i != 777;
  }
}
KERNEL(goesOnWithoutBarrier) {
  SHARED;
  for (int i = 0, stage = 0; i < n; ++i, stage = (stage + 1) % 2) {
    if (i % 1000 == 999)
      continue;
    s[stage * 256 + t] = in[i];
    __syncthreads();
    out[t] += s[stage * 256 + 255 - t];
  }
}
KERNEL(continuePastBarrier) {
  SHARED;
  for (int i = 0; i < n; ++i) {
    s[t] = in[i];
    __syncthreads();
    out[t] += s[255 - t];
    if (in[i] == 5)
      continue;
    __syncthreads();
  }
}
KERNEL(breakPastBarrier) {
  SHARED;
  for (int i = 0; i < n; ++i) {
    s[t] = in[i];
    __syncthreads();
    out[t] += s[255 - t];
    if (i == 90)
      break;
    __syncthreads();
  }
  s[t] = 0;
}
KERNEL(innerLoopMayBeEmpty) {
  SHARED;
  for (int i = 0; i < n; ++i) {
    s[t] = in[i];
    __syncthreads();
    out[t] += s[255 - t];
    for (int j = i; j < 100; ++j)
      __syncthreads();
  }
}
KERNEL(oneValueButTwoIterations) {
  SHARED;
  for (int i = 0; i < n; ++i)
    s[0] = i;
  __syncthreads();
  out[t] = s[0];
}
KERNEL(oneValueButShifted) {
  __shared__ __align__(4) char s[1028];
  memcpy(s + threadIdx.x, &n, 4);
  __syncthreads();
  out[threadIdx.x] = s[threadIdx.x];
}
KERNEL(ticketsOfTwoCounters) {
  SHARED;
  __shared__ int count[2];
  count[t % 2] = 0;
  __syncthreads();
  s[atomicAdd(&count[t % 2], 1)] = t;
  __syncthreads();
  out[t] = s[0];
}
KERNEL(ticketsGivenBack) {
  SHARED;
  __shared__ int count;
  count = 0;
  __syncthreads();
  s[atomicAdd(&count, 1)] = t;
  atomicSub(&count, 1);
  __syncthreads();
  out[t] = s[0];
}
KERNEL(distinctButHalved) {
  SHARED;
  s[COHORT_DISTINCT(in[t]) / 2] = t;
  __syncthreads();
  out[t] = s[0];
}
KERNEL(halfMask) {
  SHARED;
  s[t] = t;
  __syncwarp(t % 32 < 16 ? 0xffff : 0xffff0000);
  out[t] = s[t ^ 16];
}
KERNEL(shuffleOrdersNoWrite) {
  SHARED;
  s[t] = t;
  out[t] = s[__shfl_xor_sync(~0u, t, 1)];
}
KERNEL(eitherArray) {
  SHARED;
  __shared__ int other[256];
  other[t] = 0;
  __syncthreads();
  (n > 7 ? s : other)[t] = t;
  out[t] = other[255 - t];
}
KERNEL(twoNamesOfOneBuffer) {
  extern __shared__ int first[];
  extern __shared__ float second[];
  first[threadIdx.x] = n;
  out[threadIdx.x] = second[255 - threadIdx.x];
}
KERNEL(leaverReadsLate) {
  SHARED;
  s[t] = t;
  if (t >= 128) {
    out[t] = s[t - 128];
    return;
  }
  __syncthreads();
}
KERNEL(teamsShareAnId) {
  SHARED;
  s[t] = t;
  asm volatile("bar.sync 1, 128;" ::: "memory");
  out[t] = s[t ^ 64];
}
KERNEL(onlyInOneBlock) {
  SHARED;
  s[blockIdx.x == 41 ? t / 2 : t] = t;
  __syncthreads();
  out[t] = s[0];
}
KERNEL(oddBlock) {
  SHARED;
  s[t] = t;
  __syncthreads();
  for (int half = (blockDim.x + 1) / 2; half > 0; half /= 2) {
    if (t <= half)
      s[t] += s[t + half];
    __syncthreads();
  }
  out[t] = s[0];
}

void launch(int *p, int n, int threads) {
  for (auto kernel : {wrappingStride, strideMayBeZero, flipSkipsOnce, continuePastBarrier,
                      breakPastBarrier, innerLoopMayBeEmpty, oneValueButTwoIterations,
                      oneValueButShifted, ticketsOfTwoCounters, ticketsGivenBack,
                      distinctButHalved, halfMask, shuffleOrdersNoWrite, eitherArray,
                      twoNamesOfOneBuffer, leaverReadsLate, teamsShareAnId, onlyInOneBlock,
                      goesOnWithoutBarrier})
    kernel<<<64, 256, 1024>>>(p, p, n);
  oddBlock<<<1, threads>>>(p, p, n);
}
