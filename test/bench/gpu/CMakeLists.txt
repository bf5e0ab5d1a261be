# The header's benchmarks, which are built only on request: see
# docs/header/speed.md.
include(../../gpu/support/Cuda.cmake)
if(NOT COHORT_NVCC)
  return()
endif()

set(COHORT_BENCH_ARCHITECTURE 90 CACHE STRING "What the GPU benchmarks run on")
file(GLOB sources CONFIGURE_DEPENDS *.cu)
cohort_cuda_program(bench-gpu nvcc ${COHORT_BENCH_ARCHITECTURE}
                    SOURCES ${sources} FLAGS -O3)
