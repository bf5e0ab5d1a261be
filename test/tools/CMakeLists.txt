cohort_program(cohort-lower SOURCES CohortLower.cpp LINK cohortCommand cohortLower)
