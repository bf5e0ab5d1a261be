// Read before every file: what nvcc declares without being asked.
#pragma clang system_header

#include "cohort_indices.cuh"

#include <__clang_cuda_runtime_wrapper.h>

// nvcc's cuda_runtime.h brings these in, and code relies on it.
#include <assert.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>
#include <utility>

#include <cohort/annotations.h>

#include "cohort_atomics.cuh"
#include "cohort_builtins.cuh"
#include "cohort_math.cuh"
