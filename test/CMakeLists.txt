find_package(GTest REQUIRED)
find_program(COHORT_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR}
             REQUIRED)

# The tests share precompiled headers through this cache.
set(COHORT_TEST_CACHE ${CMAKE_CURRENT_BINARY_DIR}/cache)

# One GoogleTest program from all the sources in the current folder. They find
# their data under COHORT_SOURCE_DIR.
function(cohort_unit_test name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  cohort_program(${name} SOURCES ${sources}
                 LINK ${ARG_LINK} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name} PRIVATE
                             COHORT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT XDG_CACHE_HOME=${COHORT_TEST_CACHE})
endfunction()

cohort_add_folders(* unit/* bench/*)
