__global__ void clean(float* out) {
  out[threadIdx.x] = 1;
  __syncthreads();
}

void runClean(float* out) { clean<<<1, 256>>>(out); }
