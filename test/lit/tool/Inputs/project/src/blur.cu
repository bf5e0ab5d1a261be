#include "halo.cuh"

__global__ void blur(float* out) {
  if (threadIdx.x < 64)
    storeHalo(out);
}

void runBlur(float* out) { blur<<<1, 256>>>(out); }
