// RUN: %cohort-tidy %s --checks=-cohort-hidden-sync -- 2>&1 | grep -v ' | ' \
// RUN:   | FileCheck %s --implicit-check-not=warning:

__global__ void comments() {
  if (threadIdx.x < 1)
    __syncthreads(); // NOLINT
  if (threadIdx.x < 2)
    __syncthreads(); // NOLINT(bugprone-x, cohort-divergent-sync)
  if (threadIdx.x < 3)
    // NOLINTNEXTLINE(cohort-*)
    __syncthreads();
  // NOLINTBEGIN(cohort-divergent-sync)
  if (threadIdx.x < 4)
    __syncthreads();
  // NOLINTEND(cohort-divergent-sync)

  // CHECK: :[[@LINE+2]]:5: warning: {{.*}} [cohort-divergent-sync]
  if (threadIdx.x < 5)
    __syncthreads(); // NOLINT(cohort-block-size)
}

__device__ void hiddenAtItsCall() { __syncthreads(); }

// One call of two is hidden.
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}} [cohort-divergent-sync]
__device__ void calledTwice() { __syncthreads(); }

__global__ void calls() {
  if (threadIdx.x < 6)
    hiddenAtItsCall(); // NOLINT
  if (threadIdx.x < 7)
    calledTwice(); // NOLINT
  // CHECK: :[[@LINE+2]]:5: note:
  if (threadIdx.x < 8)
    calledTwice();
}

void run() {
  comments<<<1, 64>>>();
  calls<<<1, 64>>>();
}
// CHECK: 2 findings ({{[0-9]+}} hidden by
