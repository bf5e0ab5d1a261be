file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cohort_library(cohortFacts SOURCES ${sources})
