// Faulty on purpose: only the threads that load the halo reach the barrier.
constexpr int kThreads = 256, kHalo = 64;

__device__ void storeHalo(float *tile, const float *in) {
  tile[kThreads + threadIdx.x] = in[kThreads + threadIdx.x];
  // The tile is whole from here on.
  __syncthreads();
}
__global__ void blur(const float *in, float *out) {
  __shared__ float tile[kThreads + kHalo];
  tile[threadIdx.x] = in[threadIdx.x];
  if (threadIdx.x < kHalo)
    storeHalo(tile, in);
  out[threadIdx.x] = (tile[threadIdx.x] + tile[threadIdx.x + kHalo]) / 2;
}

void blurRow(const float *image, float *blurred) {
  blur<<<1, kThreads>>>(image, blurred);
}
