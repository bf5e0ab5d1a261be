cmake_minimum_required(VERSION 3.21)
project(cohort VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Checks CUDA barriers and collectives, with no GPU")

# A project that takes Cohort as a subdirectory wants the header, not LLVM.
option(COHORT_BUILD_TOOL "Build cohort-tidy" ${PROJECT_IS_TOP_LEVEL})
option(COHORT_BUILD_TESTS "Build the tests" ${COHORT_BUILD_TOOL})
option(COHORT_INSTALL "Add the rules for install and CPack" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)

if(EXISTS ${PROJECT_SOURCE_DIR}/include/CMakeLists.txt)
  add_subdirectory(include)
endif()

if(COHORT_BUILD_TOOL)
  include(tool/cmake/Build.cmake)
  add_subdirectory(checks)
  add_subdirectory(tool)
  if(COHORT_BUILD_TESTS)
    enable_testing()
    add_subdirectory(test)
  endif()
endif()

include(tool/cmake/CohortCheck.cmake)
if(COHORT_INSTALL AND TARGET cohort)
  include(tool/cmake/Package.cmake)
endif()
