add_subdirectory(facts)
add_subdirectory(lower/clang)
add_subdirectory(analysis/launch)

cohort_library(cohortEngine SOURCES Engine.cpp LINK cohortFacts)
