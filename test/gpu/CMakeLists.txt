# The header's tests. They need no LLVM: `cmake -S test/gpu -B build-gpu`.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.21)
  project(cohort-gpu-tests LANGUAGES NONE)
  enable_testing()
  add_subdirectory(../bench/gpu bench)
endif()

include(support/Cuda.cmake)
find_program(COHORT_PYTHON python3)
if(NOT COHORT_NVCC OR NOT COHORT_PYTHON)
  add_test(NAME gpu COMMAND ${CMAKE_COMMAND} -E echo
           "skipped: found no nvcc or no python3; set CUDA_HOME")
  set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

set(COHORT_GPU_ARCHITECTURES 75 80 90 100 120 CACHE STRING
    "What nvcc builds the GPU tests for")
set(COHORT_GPU_CLANG_ARCHITECTURES 90 CACHE STRING
    "What Clang builds the GPU tests for, if it is installed")
option(COHORT_GPU_EXHAUSTIVE "Test every type in every static shape" OFF)

set(COHORT_GPU_FLAGS "" CACHE STRING "More flags for the GPU tests, such as -G")

separate_arguments(flags NATIVE_COMMAND "${COHORT_GPU_FLAGS}")
if(COHORT_GPU_EXHAUSTIVE)
  list(APPEND flags -DEXHAUSTIVE)
endif()
file(GLOB sources CONFIGURE_DEPENDS run/*.cu)
set(examples ${CMAKE_CURRENT_SOURCE_DIR}/../../docs/examples)
execute_process(COMMAND ${COHORT_NVCC} --list-gpu-code OUTPUT_VARIABLE supported)
string(REGEX MATCHALL "[0-9]+" supported "${supported}")

function(add_ptx_test compiler arch)
  cohort_cuda_command(command ${compiler} ${arch})
  add_test(NAME gpu-ptx-${compiler}-sm_${arch} COMMAND ${COHORT_PYTHON}
           ${CMAKE_CURRENT_SOURCE_DIR}/static/check_ptx.py ${arch} ${COHORT_NVCC}
           ${command})
endfunction()

function(add_gpu_tests compiler arch)
  set(name gpu-${compiler}-sm_${arch})
  if(NOT arch IN_LIST supported)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo
             "skipped: this toolkit has no sm_${arch}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
    return()
  endif()
  # These have little that depends on the architecture.
  if(NOT COHORT_GPU_EXHAUSTIVE AND NOT arch EQUAL 90)
    list(FILTER sources EXCLUDE REGEX "/(interop|launch)\\.cu$")
  endif()
  cohort_cuda_program(${name} ${compiler} ${arch} ALL
                      SOURCES support/main.cu ${sources} FLAGS ${flags})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_BINARY_DIR}/bin/${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

foreach(arch IN LISTS COHORT_GPU_ARCHITECTURES)
  add_gpu_tests(nvcc ${arch})
endforeach()
foreach(arch IN LISTS supported)
  if(arch GREATER_EQUAL 75)
    add_ptx_test(nvcc ${arch})
  endif()
endforeach()

if(COHORT_CUDA_CLANG)
  foreach(arch IN LISTS COHORT_GPU_CLANG_ARCHITECTURES)
    add_gpu_tests(clang ${arch})
  endforeach()
  add_ptx_test(clang 75)
  add_ptx_test(clang 90)
endif()

cohort_cuda_command(command nvcc 90)
add_test(NAME gpu-must-not-compile COMMAND ${COHORT_PYTHON}
         ${CMAKE_CURRENT_SOURCE_DIR}/static/check_errors.py ${command})

# The program that has the tests says whether there is a GPU to run an example.
if(90 IN_LIST COHORT_GPU_ARCHITECTURES)
  foreach(example rmsnorm pipeline cluster_reduce)
    cohort_cuda_program(example-${example} nvcc 90 ALL
                        SOURCES ${examples}/${example}.cu)
    add_test(NAME gpu-example-${example}
             COMMAND sh -c "bin/gpu-nvcc-sm_90 --probe && bin/example-${example}")
    set_tests_properties(gpu-example-${example} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()
