file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cohort_library(cohortLsp SOURCES ${sources} LINK cohortFormat)
