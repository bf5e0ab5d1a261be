// Sizes and launches that do not come from the host code alone.
// RUN: %expect %s -- -rdc=true
#include <csetjmp>
#define GUARDED(name) __global__ void name() { if (threadIdx.x < 64) __syncthreads(); }
__managed__ int total;
static int fromCallback;

__global__ void count(int *out) { atomicAdd(out, 64); }
__global__ void countTotal() { atomicAdd(&total, 64); }
__global__ void any() {}
static void grow(void *) { fromCallback = 128; }

GUARDED(beforeKernel)
GUARDED(afterKernel) // unknown
GUARDED(afterVariable) // unknown
GUARDED(afterCallback) // unknown
GUARDED(afterJump) // unknown
GUARDED(onHost)
GUARDED(onBoth) // unknown
__global__ void parent() { onBoth<<<1, 128>>>(); }

void managed() {
  int *size;
  cudaMallocManaged(&size, 2 * sizeof *size);
  size[0] = 64;
  size[1] = 0;
  any<<<1, size[1]>>>(); // expect: block-size no threads
}
void counted() {
  int *size;
  cudaMallocManaged(&size, 2 * sizeof *size);
  size[0] = 64;
  size[1] = 0;
  beforeKernel<<<1, size[0]>>>();
  count<<<1, 1>>>(size + 1);
  cudaDeviceSynchronize();
  any<<<1, size[1]>>>();
  afterKernel<<<1, size[0]>>>();
}
void variable() {
  total = 64;
  countTotal<<<1, 1>>>();
  cudaDeviceSynchronize();
  afterVariable<<<1, total>>>();
}
void callback() {
  fromCallback = 64;
  cudaLaunchHostFunc(nullptr, grow, nullptr);
  cudaDeviceSynchronize();
  afterCallback<<<1, fromCallback>>>();
}
void jump() {
  std::jmp_buf back;
  volatile int size = 64;
  int again = setjmp(back);
  afterJump<<<1, size>>>();
  size = 128;
  if (!again) std::longjmp(back, 1);
}
void nested() {
  onHost<<<1, 64>>>();
  onBoth<<<1, 64>>>();
  parent<<<1, 1>>>();
}
