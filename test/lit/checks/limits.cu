// A kernel that is too large is reported, and the others are still checked.
// RUN: not %cohort-tidy --checks=-cohort-hidden-sync %s -- 2>&1 | FileCheck %s
template <int N> __device__ void doubled() {
  if constexpr (N == 0) {
    __syncthreads();
  } else {
    doubled<N - 1>();
    doubled<N - 1>();
  }
}
// CHECK-DAG: 'huge' was not analysed: it has over
__global__ void huge() { doubled<40>(); }
// CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: only thread 0 of
__global__ void small() { if (threadIdx.x == 0) __syncthreads(); }
