#pragma once

__device__ inline void storeHalo(float* out) {
  out[threadIdx.x] = 0;
  __syncthreads();
}
