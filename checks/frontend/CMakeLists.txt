find_path(COHORT_CLANG_RESOURCE_DIR include/__clang_cuda_runtime_wrapper.h
          HINTS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}
          NO_DEFAULT_PATH REQUIRED)
set(resources ${COHORT_CLANG_RESOURCE_DIR})
if(COHORT_SELF_CONTAINED)
  # OpenMP's headers are links to another package, and GCC has its own.
  install(DIRECTORY ${resources}/include DESTINATION lib/cohort/clang
          PATTERN omp*.h EXCLUDE)
  set(resources ../lib/cohort/clang)
endif()

# The headers that every file is compiled with travel inside the program.
file(GLOB dialect CONFIGURE_DEPENDS nvcc/dialect/*)
set(embedded ${dialect} ${PROJECT_SOURCE_DIR}/include/cohort/annotations.h
             ${PROJECT_SOURCE_DIR}/include/cohort/detail/checker.h)
set(table "")
foreach(header IN LISTS embedded)
  string(REGEX REPLACE ".*/(dialect/[^/]*|include/cohort/.*)$" "\\1" name ${header})
  file(READ ${header} text)
  string(APPEND table "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT Embedded.inc CONTENT "@table@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
cohort_library(cohortFrontend SOURCES ${sources}
               LINK cohortModel ${COHORT_CLANG})
target_include_directories(cohortFrontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(Invocation.cpp PROPERTIES COMPILE_DEFINITIONS
  COHORT_CLANG_RESOURCE_DIR="${resources}")
set_source_files_properties(TypeTables.cpp PROPERTIES
  COMPILE_OPTIONS -fno-access-control SKIP_PRECOMPILE_HEADERS ON)
