file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cohort_library(cohortReport SOURCES ${sources} LINK cohortRun)
