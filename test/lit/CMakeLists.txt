configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(entry IN LISTS entries)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry}
     AND NOT entry MATCHES "^(Inputs|__pycache__)$")
    add_test(NAME lit/${entry} COMMAND ${COHORT_LIT} -sv --show-unsupported
                                       ${CMAKE_CURRENT_BINARY_DIR}/${entry})
    # lit uses every core itself.
    set_tests_properties(lit/${entry} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()
