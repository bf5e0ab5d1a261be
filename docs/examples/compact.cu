// Stream compaction in one pass: keeps the values above a bound, in their
// order.
//
//   nvcc -std=c++17 -arch=native -Iinclude docs/examples/compact.cu
#include <cohort/compact.cuh>

constexpr unsigned threads = 256;
// As many as static shared memory holds, since fewer blocks wait less for each
// other.
constexpr unsigned items = 44;
constexpr unsigned tile = threads * items;
using link_type = cohort::look_back_link<unsigned>;

__global__ void __launch_bounds__(threads, 4)
    compact(cohort::block<threads> block, const float *in, unsigned count,
            float bound, link_type *links, float *out, unsigned *out_count) {
  constexpr auto order = cohort::arrangement::vectors;
  float values[items];
  // The padding is not above the bound, so it is left out.
  cohort::load_items<order>(block, in + block.id() * tile, values,
                            count - block.id() * tile, bound);
  unsigned end = cohort::compact_items<order>(
      block, out, values, [&](float value) { return value > bound; }, links);
  if (block.id() == block.count() - 1 && block.is_root_rank())
    *out_count = end;
}

constexpr unsigned tiles_for(unsigned count) { return count / tile + 1; }

/// `links` has room for `tiles_for(count)`.
cudaError_t keep_above(const float *in, unsigned count, float bound,
                       link_type *links, float *out, unsigned *out_count) {
  cudaError_t status =
      cudaMemsetAsync(links, 0, tiles_for(count) * sizeof(link_type));
  if (status != cudaSuccess)
    return status;
  return cohort::launch(compact, cohort::blocks(tiles_for(count)), in, count,
                        bound, links, out, out_count);
}

#ifndef WITHOUT_MAIN
#include "example.cuh"

int main() {
  constexpr unsigned count = 1000003;
  constexpr float bound = 0.25f;
  float *in = allocate<float>(count);
  float *out = allocate<float>(count);
  unsigned *out_count = allocate<unsigned>(1);
  for (unsigned i = 0; i < count; ++i)
    in[i] = random_float();
  check(keep_above(in, count, bound, allocate<link_type>(tiles_for(count)), out,
                   out_count));
  check(cudaDeviceSynchronize());

  unsigned wrong = 0;
  unsigned kept = 0;
  for (unsigned i = 0; i < count; ++i)
    if (in[i] > bound)
      wrong += out[kept++] != in[i];
  return report("compact", wrong + (*out_count != kept), kept);
}
#endif
