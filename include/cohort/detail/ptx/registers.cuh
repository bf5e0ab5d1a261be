// Special registers that CUDA C++ has no name for.
#ifndef COHORT_DETAIL_PTX_REGISTERS_CUH
#define COHORT_DETAIL_PTX_REGISTERS_CUH

#include "../base.cuh"

namespace cohort::ptx {

COHORT_DEVICE unsigned laneid() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

/// A register that the driver sets before the launch.
template <unsigned Index> COHORT_DEVICE unsigned envreg() {
  static_assert(Index < 32, "cohort: %envreg has the indices 0 to 31");
  unsigned value;
  asm("mov.u32 %0, %%envreg%1;" : "=r"(value) : "n"(Index));
  return value;
}

} // namespace cohort::ptx

#endif // COHORT_DETAIL_PTX_REGISTERS_CUH
