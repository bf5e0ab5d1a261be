// cohort::ptx: typed wrappers of one PTX instruction each. Qualifiers are tag
// arguments, in the instruction's own order. See docs/header/ptx.md.
#ifndef COHORT_PTX_CUH
#define COHORT_PTX_CUH

#include "detail/ptx/barrier.cuh"
#include "detail/ptx/mbarrier.cuh"
#include "detail/ptx/memory.cuh"
#include "detail/ptx/registers.cuh"

#endif // COHORT_PTX_CUH
