cmake_minimum_required(VERSION 3.21)
set(CMAKE_CUDA_ARCHITECTURES 90)
project(sample LANGUAGES CUDA)

add_library(sample STATIC src/blur.cu src/kernel.cu src/launch.cu)
target_include_directories(sample PRIVATE include)

find_package(cohort 0.1 REQUIRED)
cohort_add_check(sample OPTIONS --checks=-cohort-hidden-sync
                 --warnings-as-errors=cohort-warp-mask)
