# The header library. It needs the CUDA runtime and nothing else.
include(GNUInstallDirs)

add_library(cohort INTERFACE)
add_library(cohort::cohort ALIAS cohort)
target_include_directories(cohort INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(cohort INTERFACE cuda_std_17)
