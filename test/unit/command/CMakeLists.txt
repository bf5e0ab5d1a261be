cohort_unit_test(cohort-command-tests LINK cohortCommand)
