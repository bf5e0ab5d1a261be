__global__ void __launch_bounds__(128) bounded(float* out) {
  out[threadIdx.x] = 1;
}
