// Launches that libraries make are placed at the call in the user's code.
// RUN: cohort-launches %s -- -arch=sm_90 -I%root/include | FileCheck %s --implicit-check-not=escaped
#include <cohort/cohort.cuh>
#include <cub/device/device_reduce.cuh>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>

__global__ void typed(cohort::block<256> block, int n) {}

void header() { cohort::launch(typed, cohort::blocks(12), 5); }
// CHECK: libraries.cu:[[@LINE-1]]: typed 256{{$}}

void reduce(void *scratch, size_t bytes, const int *in, int *out, int n) {
  cub::DeviceReduce::Sum(scratch, bytes, in, out, n);
  // Only the policy for the architecture that is checked applies.
  // CHECK: libraries.cu:[[@LINE-2]]: cub::{{[^?]*}}DeviceReduceKernel{{[^?]*$}}
}

void fill(int *data, int n) { thrust::fill(thrust::device, data, data + n, 1); }
// CHECK: libraries.cu:[[@LINE-1]]: {{.*}} 256{{$}}
