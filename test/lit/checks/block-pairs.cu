// Tensor memory that two blocks share.
// RUN: %expect %s -- -arch=sm_100a
__device__ void allocate(unsigned *slot, bool paired) {
  unsigned at = __cvta_generic_to_shared(slot);
  if (paired) asm volatile("tcgen05.alloc.cta_group::2.sync.aligned.shared::cta.b32 [%0], 32;" ::"r"(at));
  else asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 32;" ::"r"(at));
}
__shared__ unsigned slot;
__global__ void alone(bool paired) { allocate(&slot, paired); }
template <int N> __global__ void __cluster_dims__(N) clustered() { allocate(&slot, true); }

void run() {
  alone<<<6, 32>>>(false);
  alone<<<6, 32>>>(true); // expect: launch-attribute needs a pair of blocks, but this launch has no clusters
  clustered<2><<<6, 32>>>();
  clustered<3><<<6, 32>>>(); // expect: launch-attribute clusters of 3 x 1 x 1
}
