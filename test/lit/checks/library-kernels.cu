// CUB's own kernels are counted, and checked on request.
// RUN: %cohort-tidy %s 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT: 0 refuted, 0 unknown
// LEFT: 1 library kernel not checked
// RUN: %cohort-tidy %s --checks=-cohort-hidden-sync --verify --config='CheckOptions: {cohort.LibraryKernels: true}' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TAKEN --implicit-check-not=warning: --implicit-check-not='library kernel'
// TAKEN: agent_scan.cuh:{{.*}} proved
// RUN: not %cohort-tidy %s --config='CheckOptions: {cohort.LibraryKernels: maybe}' 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: cohort.LibraryKernels is 'maybe', not true or false
#include <cub/device/device_scan.cuh>

void run(void *scratch, size_t bytes, const int *in, int *out, int n) {
  cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, n);
}
