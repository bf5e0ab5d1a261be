// Cohort: thread groups, collectives and launches for CUDA kernels.
// The reference is docs/header/reference.md.
#ifndef COHORT_COHORT_CUH
#define COHORT_COHORT_CUH

#include "annotations.h"
#include "detail/collectives.cuh"
#include "detail/elect.cuh"
#include "detail/group/adopt.cuh"
#include "detail/group/split_barrier.cuh"
#include "detail/group/squad.cuh"
#include "detail/launch.cuh"
#include "detail/pipeline.cuh"
#include "ptx.cuh"

#endif // COHORT_COHORT_CUH
