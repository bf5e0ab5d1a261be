cohort_unit_test(cohort-facts-tests LINK cohortFacts)
