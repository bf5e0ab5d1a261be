cohort_program(cohort-describe SOURCES Describe.cpp LINK cohortFlags)

set(here ${CMAKE_CURRENT_BINARY_DIR})
set(described ${here}/cohort-tidy.1 ${here}/cohort-tidy.bash
              ${here}/_cohort-tidy ${here}/cohort-tidy.fish)
add_custom_command(OUTPUT ${described}
  COMMAND cohort-describe ${CMAKE_CURRENT_SOURCE_DIR} ${here}
  DEPENDS cohort-describe cohort-tidy.1.in cohort-tidy.bash.in VERBATIM)
add_custom_target(cohort-manual ALL DEPENDS ${described})

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${here}/cohort-tidy.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${here}/cohort-tidy.bash RENAME cohort-tidy
        DESTINATION ${data}/bash-completion/completions)
install(FILES ${here}/_cohort-tidy DESTINATION ${data}/zsh/vendor-completions)
install(FILES ${here}/cohort-tidy.fish
        DESTINATION ${data}/fish/vendor_completions.d)
install(FILES ../editors/cohort.lua ../editors/cohort.el
        DESTINATION ${data}/cohort/editors)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
