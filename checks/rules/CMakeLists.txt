file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cohort_library(cohortRules SOURCES ${sources} LINK cohortAnalysis)
