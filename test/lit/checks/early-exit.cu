// RUN: %expect --checks=cohort-early-exit,-cohort-hidden-sync %s -- -arch=sm_90
#define tid threadIdx.x

__global__ void guarded(int *a, int n) {
  if (tid >= n) return; // expect: early-exit may return before a block barrier
  __syncthreads();
}
__global__ void leavesAGap(int *a, int n) {
  __shared__ int s[128];
  if (tid >= n) return;
  s[tid] = a[tid];
  __syncthreads(); // expect: divergent-sync
  a[tid] = s[127 - tid];
}
__global__ void leavesNoGap(int *a, int n) {
  __shared__ int s[128];
  if (tid >= n) return; // expect: early-exit
  s[tid] = a[tid];
  __syncthreads();
  a[tid] = tid + 1 < n && tid < 127 ? s[tid + 1] : 0;
}
__global__ void stuckOnTheWay(int *a) {
  if (tid < 50) {
    __syncthreads(); // expect: divergent-sync
  } else {
    a[tid] = __any_sync(~0u, a[tid]); // unknown
    return;
  }
  a[tid] = 1;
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
  leavesAGap<<<1, 128>>>(a, n);
  leavesNoGap<<<1, 128>>>(a, n);
  stuckOnTheWay<<<1, 128>>>(a);
  inElse<<<1, 128>>>(a);
  inLoop<<<1, 128>>>(a, n);
  wholeBlocks<<<9, 128>>>(a, n);
  lastCall<<<1, 128>>>(n);
  moreToDo<<<1, 128>>>(a, n);
  returnAfter<<<1, 128>>>(a, n);
}
