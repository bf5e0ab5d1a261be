file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cohort_library(cohortNormalise SOURCES ${sources} LINK cohortFacts)
