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

function(add_program_test name compiler arch)
  cohort_cuda_program(${name} ${compiler} ${arch} ALL
                      SOURCES support/main.cu ${ARGN} FLAGS ${flags})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_BINARY_DIR}/bin/${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

function(add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

function(add_gpu_tests compiler arch)
  set(name gpu-${compiler}-sm_${arch})
  if(NOT arch IN_LIST supported)
    add_skipped_test(${name} "this toolkit has no sm_${arch}")
    return()
  endif()
  # These have little that depends on the architecture. sm_75 keeps two of them,
  # as it has no redux.sync.
  if(NOT COHORT_GPU_EXHAUSTIVE AND NOT arch EQUAL 90)
    list(FILTER sources EXCLUDE REGEX "/(compact|interop|launch|ordering|segments)\\.cu$")
    if(NOT arch EQUAL 75)
      list(FILTER sources EXCLUDE REGEX "/(items|look_back)\\.cu$")
    endif()
  endif()
  add_program_test(${name} ${compiler} ${arch} ${sources})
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

if(100 IN_LIST supported)
  add_ptx_test(nvcc 100a)
endif()

cohort_cuda_library(nvrtc nvrtc)
if(nvrtc)
  cohort_cuda_program(gpu-nvrtc nvcc 75 ALL SOURCES support/main.cu nvrtc/nvrtc.cu
    FLAGS "-DKERNELS=\"${CMAKE_CURRENT_SOURCE_DIR}/nvrtc/kernels.cu\""
          "-DINCLUDE=\"${CMAKE_CURRENT_SOURCE_DIR}/../../include\""
    LIBRARY ${nvrtc})
  add_test(NAME gpu-nvrtc COMMAND ${CMAKE_CURRENT_BINARY_DIR}/bin/gpu-nvrtc nvrtc)
  add_test(NAME gpu-driver COMMAND ${CMAKE_CURRENT_BINARY_DIR}/bin/gpu-nvrtc driver)
  set_tests_properties(gpu-driver PROPERTIES SKIP_RETURN_CODE 77)
else()
  add_skipped_test(gpu-nvrtc "this toolkit has no NVRTC")
endif()

# The program that has the tests says whether there is a GPU to run an example.
function(add_example_tests arch)
  foreach(example IN LISTS ARGN)
    cohort_cuda_program(example-${example} nvcc ${arch} ALL
                        SOURCES ${examples}/${example}.cu)
    add_test(NAME gpu-example-${example} COMMAND sh -c
             "bin/gpu-nvcc-sm_${arch} --probe && bin/example-${example}")
    set_tests_properties(gpu-example-${example} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

if(90 IN_LIST COHORT_GPU_ARCHITECTURES)
  add_program_test(gpu-nvcc-sm_90a nvcc 90a hopper/tensors.cu)
  add_example_tests(90 rmsnorm pipeline cluster_reduce softmax compact topk)
  add_example_tests(90a gemm)
endif()
