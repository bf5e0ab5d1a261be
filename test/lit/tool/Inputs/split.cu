__global__ void split(float* out) {
  if (threadIdx.x < 64) {
    __syncthreads();
  }
  out[threadIdx.x] = 1;
}

void run(float* out) { split<<<1, 256>>>(out); }
