#include <cohort/cohort.cuh>

__global__ void total(cohort::block<128> block, float* values) {
  values[threadIdx.x] = cohort::all_reduce(block, values[threadIdx.x], cohort::sum{});
}
