// The toolkit's own libraries lower whole, and count as libraries.
// RUN: cohort-lower --print=info %s | FileCheck %s
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <cuda/barrier>

__global__ void __cluster_dims__(2, 1, 1) kernel(float *p) {
  using Reduce = cub::BlockReduce<float, 128>;
  __shared__ Reduce::TempStorage storage;
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  cooperative_groups::this_cluster().sync();
  ready.arrive_and_wait();
  *p = Reduce(storage).Sum(p[threadIdx.x]);
}

// CHECK-DAG: device kernel at {{.*}} user kernel
// CHECK-DAG: device cub::BlockReduce::Sum at {{.*}} library method
// CHECK-DAG: class arguments: T= {{[A-Za-z_]+}}=128 {{[A-Za-z_]+}}={{[0-9]}}BLOCK_REDUCE_WARP_REDUCTIONS
// CHECK-DAG: device cooperative_groups::cluster_group::sync at {{.*}} library
// CHECK-DAG: device cuda::barrier::arrive_and_wait at {{.*}} library method
