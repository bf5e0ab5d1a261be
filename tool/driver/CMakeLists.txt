cohort_library(cohortFlags SOURCES Flags.cpp LINK cohortRun)
cohort_program(cohort-tidy SOURCES Commands.cpp Inputs.cpp Main.cpp Output.cpp
               LINK cohortFlags cohortLsp cohortTidy)
