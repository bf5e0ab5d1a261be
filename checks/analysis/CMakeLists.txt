add_subdirectory(launch)

file(GLOB sources CONFIGURE_DEPENDS *.cpp terms/*.cpp plan/*.cpp walk/*.cpp run/*.cpp)
cohort_library(cohortAnalysis SOURCES ${sources} LINK cohortFacts)
