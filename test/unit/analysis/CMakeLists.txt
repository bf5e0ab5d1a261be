cohort_unit_test(cohort-analysis-tests LINK cohortAnalysis)
