// RUN: %expect %s -- -arch=sm_90
#define READ(name, into) unsigned into; asm volatile("mov.u32 %0, %%" name ";" : "=r"(into))

__global__ void wrong(int *a) {
  READ("warpid", row); // expect: warp-id used as an index
  a[row * 32 + threadIdx.x % 32] = 0;
  READ("warpid", role); // expect: warp-id used as a condition
  if (role == 0) a[0] = 1;
  READ("nwarpid", warps); // expect: warp-id a loop's bound
  for (int w = 0; w < warps; ++w) a[0] += a[w];
}
__global__ void fine(unsigned *log, int *bins) {
  READ("warpid", slot);
  log[threadIdx.x] = slot;
  atomicAdd(&bins[slot % 16], 1);
  atomicAdd(&bins[slot * 2654435761u >> 28], 1);
}
