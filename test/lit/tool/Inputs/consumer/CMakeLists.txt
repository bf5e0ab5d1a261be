cmake_minimum_required(VERSION 3.21)
set(CMAKE_CUDA_ARCHITECTURES 90)
project(consumer LANGUAGES CUDA)

if(COHORT_URL)
  include(FetchContent)
  FetchContent_Declare(cohort GIT_REPOSITORY ${COHORT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(cohort)
else()
  find_package(cohort 0.1 REQUIRED)
endif()

add_library(consumer OBJECT sum.cu)
target_link_libraries(consumer PRIVATE cohort::cohort)
