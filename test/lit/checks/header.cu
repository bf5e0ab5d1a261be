// The checks on the cohort header.
// RUN: %expect %s -- -arch=sm_90 -I%root/include
#include <cohort/cohort.cuh>

__device__ float mean(cohort::block_view<> block, float value) {
  return cohort::all_reduce(block, value) / block.size();
}
__global__ void collectives(cohort::block<128> block, float *a, int n) {
  __shared__ float s[128];
  s[block.rank()] = a[block.rank()];
  block.sync();
  if (mean(block, s[127 - block.rank()]) > 0) block.sync();
  if (cohort::broadcast(block, a[block.rank()], 0) > 0) block.sync();
  if (block.rank() < n) block.sync(); // expect: divergent-sync 'cohort::
  a[block.rank()] = cohort::reduce(block, a[block.rank()]).value(); // expect: root-result
}
__global__ void exits(cohort::block<128> block, float *a, int n) {
  if (block.rank() >= n) return;
  a[block.rank()] = cohort::all_reduce(block, a[block.rank()]); // expect: divergent-sync
}
__global__ void adopted(float *a) {
  cohort::this_block<128> block;
  a[block.rank()] = cohort::all_reduce(block, a[block.rank()]);
}
__global__ void wholeGrid() { cohort::this_grid<>().sync(); }

struct first : cohort::role<1> {};
struct second : cohort::role<2> {};
using crew = cohort::squads<first, second>;
__global__ void roles(crew::block block) {
  crew::run(
      block, [&](crew::squad<first> &) { __syncthreads(); }, // expect: divergent-sync only threads 0-31 of 96
      [&](crew::squad<second> &squad) {
        squad.sync();
        if (squad.rank() < 32) squad.sync(); // expect: divergent-sync only threads 32-63 of threads 32-95
      });
}

void run(float *a, int n) {
  cohort::launch(collectives, cohort::blocks(1), a, n);
  cohort::launch(exits, cohort::blocks(1), a, n);
  cohort::launch(roles, cohort::blocks(1));
  adopted<<<1, 128>>>(a);
  adopted<<<1, 256>>>(a); // expect: block-size
  wholeGrid<<<8, 32>>>(); // expect: launch-attribute
}
