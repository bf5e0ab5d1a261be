cohort_unit_test(cohort-tool-tests LINK cohortLsp cohortTidy)
