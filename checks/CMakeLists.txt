add_subdirectory(facts)
add_subdirectory(lower/clang)
add_subdirectory(lower/ir)
add_subdirectory(analysis)
add_subdirectory(rules)

file(GLOB sources CONFIGURE_DEPENDS engine/*.cpp)
cohort_library(cohortEngine SOURCES ${sources}
  LINK cohortLaunch cohortNormalise cohortRules)
