// What a launch must ask the runtime for first: larger limits, and scratch.
#ifndef COHORT_DETAIL_LAUNCH_RESOURCES_CUH
#define COHORT_DETAIL_LAUNCH_RESOURCES_CUH

#include "group/grid.cuh"

namespace cohort::detail {

/// To the most that the device allows, so that host threads which launch one
/// kernel with different sizes cannot lower each other's limit.
inline cudaError_t raise_shared_limit(const void *kernel,
                                      std::size_t static_bytes) {
  int device = 0;
  int most = 0;
  cudaError_t status = cudaGetDevice(&device);
  if (status == cudaSuccess)
    status = cudaDeviceGetAttribute(
        &most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  if (status != cudaSuccess)
    return status;
  return cudaFuncSetAttribute(kernel,
                              cudaFuncAttributeMaxDynamicSharedMemorySize,
                              most - static_cast<int>(static_bytes));
}

/// Opts the kernel in to more shared memory or a larger cluster than the
/// default.
inline cudaError_t prepare_kernel(const void *kernel, std::size_t shared_bytes,
                                  unsigned cluster_size, bool takes_group) {
  constexpr unsigned portable_cluster_size = 8;
  cudaFuncAttributes built;
  cudaError_t status = cudaFuncGetAttributes(&built, kernel);
  if (status != cudaSuccess)
    return status;
  // Code built for an older architecture takes each block for a whole cluster.
  if (takes_group && cluster_size > 1 && built.ptxVersion < 90)
    return cudaErrorInvalidClusterSize;
  if (shared_bytes > static_cast<std::size_t>(built.maxDynamicSharedSizeBytes))
    status = raise_shared_limit(kernel, built.sharedSizeBytes);
  if (status == cudaSuccess && cluster_size > portable_cluster_size)
    status = cudaFuncSetAttribute(
        kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  return status;
}

/// A pool that keeps its memory, or null. The default pool gives memory back at
/// every synchronisation, and the next launch then takes ten times as long.
inline cudaMemPool_t make_scratch_pool(int device) {
  int supported = 0;
  cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device);
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t pool = nullptr;
  if (supported == 0 || cudaMemPoolCreate(&pool, &properties) != cudaSuccess)
    return nullptr;
  unsigned long long keep = ~0ULL;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  return pool;
}

/// The pools last as long as the process, and hold nothing until they are used.
inline cudaMemPool_t scratch_pool(int device) {
  static const cudaMemPool_t *const pools = [] {
    int devices = 0;
    cudaGetDeviceCount(&devices);
    auto *made = new cudaMemPool_t[static_cast<std::size_t>(devices)];
    for (int i = 0; i < devices; ++i)
      made[i] = make_scratch_pool(i);
    return made;
  }();
  return pools[device];
}

inline cudaError_t allocate_scratch(void **memory, cudaStream_t stream) {
  int device = 0;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  // A graph owns the memory of its nodes, and takes none from a pool.
  if (cudaStreamIsCapturing(stream, &capture) == cudaSuccess &&
      capture == cudaStreamCaptureStatusNone &&
      cudaGetDevice(&device) == cudaSuccess)
    if (cudaMemPool_t pool = scratch_pool(device))
      return cudaMallocFromPoolAsync(memory, grid_scratch_bytes, pool, stream);
  return cudaMallocAsync(memory, grid_scratch_bytes, stream);
}

} // namespace cohort::detail

#endif // COHORT_DETAIL_LAUNCH_RESOURCES_CUH
