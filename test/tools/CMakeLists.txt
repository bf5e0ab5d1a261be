cohort_program(cohort-lower SOURCES CohortLower.cpp LINK cohortCommand cohortLower)
cohort_program(cohort-launches SOURCES CohortLaunches.cpp
               LINK cohortCommand cohortLower cohortLaunch)
