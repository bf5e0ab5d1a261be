# It needs libclangTidy: a program links cohortTidy, and clang-tidy gives the
# plugin its own.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cohort_library(cohortConfig SOURCES ${sources} LINK cohortSupport cohortEngine)
