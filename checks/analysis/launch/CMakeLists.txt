file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cohort_library(cohortLaunch SOURCES ${sources} LINK cohortFacts)
