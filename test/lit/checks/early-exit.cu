// RUN: %expect --checks=cohort-early-exit,-cohort-hidden-sync %s -- -arch=sm_90
#define tid threadIdx.x

__global__ void guarded(int *a, int n) {
  if (tid >= n) return; // expect: early-exit may return before a block barrier
  __syncthreads();
}
__global__ void inElse(int *a) {
  if (tid < 64) {
    __syncthreads();
  } else {
    a[tid] = 0;
    return; // expect: early-exit threads 64-127 of 128 return
  }
  a[tid] = 1;
}
__global__ void inLoop(int *a, int n) {
  for (int i = 0; i < n; ++i) {
    if (a[i * 128 + tid] < 0) return; // expect: early-exit
    __syncthreads();
  }
}
__global__ void wholeBlocks(int *a, int n) {
  if (blockIdx.x >= n) return;
  __syncthreads();
}
__device__ void body(int n) {
  if (tid >= n) return; // expect: early-exit
  __syncthreads();
}
__global__ void lastCall(int n) { body(n); }
__device__ void step(int n) {
  if (tid >= n) return;
  __syncthreads(); // expect: divergent-sync
}
__global__ void moreToDo(int *a, int n) {
  step(n);
  a[tid] = 0;
}
__global__ void returnAfter(int *a, int n) {
  if (n < 9) {
    if (tid < 32) __syncthreads(); // expect: divergent-sync
    return;
  }
  a[tid] = 0;
}

void run(int *a, int n) {
  guarded<<<1, 128>>>(a, n);
  inElse<<<1, 128>>>(a);
  inLoop<<<1, 128>>>(a, n);
  wholeBlocks<<<9, 128>>>(a, n);
  lastCall<<<1, 128>>>(n);
  moreToDo<<<1, 128>>>(a, n);
  returnAfter<<<1, 128>>>(a, n);
}
