# The oracle shares no code with the checker: it links none of its libraries.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cohort_program(cohort-oracle SOURCES ${sources})

set(oracle cohort-oracle --tool=$<TARGET_FILE:cohort-tidy>)
add_test(NAME oracle COMMAND ${oracle} --kernels=300)
add_test(NAME oracle/catches-false-proofs
         COMMAND ${oracle} --kernels=10 --assume-proved --minimise=0)
set_tests_properties(oracle/catches-false-proofs PROPERTIES
                     PASS_REGULAR_EXPRESSION "seed [0-9]+: false proof")
set_tests_properties(oracle oracle/catches-false-proofs PROPERTIES
                     ENVIRONMENT XDG_CACHE_HOME=${COHORT_TEST_CACHE})
