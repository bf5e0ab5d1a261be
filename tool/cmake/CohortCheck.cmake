# cohort_add_check(TARGET [EXCLUDE_FROM_ALL] [OPTIONS flag...])
#
# Adds the target TARGET-cohort, which checks the CUDA sources that TARGET has
# now, once it is built. Only the files that a change affects are analysed
# again. OPTIONS are cohort-tidy's, each as --name=value; paths in them start at
# the current source folder.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21...3.25)

function(_cohort_cuda_sources target result)
  get_target_property(sources ${target} SOURCES)
  get_target_property(source_dir ${target} SOURCE_DIR)
  get_target_property(binary_dir ${target} BINARY_DIR)
  set(found "")
  foreach(source IN LISTS sources)
    if(source MATCHES "\\$<|>$")
      if(source MATCHES "\\.cu")
        message(WARNING "cohort_add_check(${target}) cannot check '${source}', "
                        "which is in a generator expression")
      endif()
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${source_dir}" NORMALIZE
               OUTPUT_VARIABLE path)
    if(NOT EXISTS "${path}")
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${binary_dir}" NORMALIZE
                 OUTPUT_VARIABLE path)
    endif()
    get_source_file_property(language "${path}" TARGET_DIRECTORY ${target}
                             LANGUAGE)
    if(language STREQUAL "CUDA" OR path MATCHES "\\.cu$")
      list(APPEND found "${path}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES found)
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

function(cohort_add_check target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG EXCLUDE_FROM_ALL "" OPTIONS)
  if(NOT TARGET "${target}" OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cohort_add_check takes TARGET [EXCLUDE_FROM_ALL] "
                        "[OPTIONS flag...], not '${ARGV}'")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "cohort_add_check needs a Ninja or Makefile generator")
  endif()
  if(TARGET cohort-tidy)
    set(program cohort-tidy)
  else()
    find_program(COHORT_TIDY cohort-tidy HINTS "${COHORT_INSTALLED_BINDIR}"
                 REQUIRED)
    set(program "${COHORT_TIDY}")
  endif()
  _cohort_cuda_sources(${target} sources)
  if(NOT sources)
    message(FATAL_ERROR "cohort_add_check: '${target}' has no CUDA source")
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)

  set(file_options "--cache-dir=${CMAKE_BINARY_DIR}/cohort-cache")
  set(join_options ${file_options})
  set(join_inputs "")
  foreach(option IN LISTS ARG_OPTIONS)
    if(option MATCHES "^--(arch|contracts|cuda-path|extra-arg)")
      list(APPEND file_options "${option}")
    elseif(option MATCHES "^--(cache|config|no-cache|timeout)")
      list(APPEND file_options "${option}")
      list(APPEND join_options "${option}")
    else()
      list(APPEND join_options "${option}")
    endif()
    if(option MATCHES "^--baseline=(.+)")
      cmake_path(ABSOLUTE_PATH CMAKE_MATCH_1 OUTPUT_VARIABLE baseline)
      list(APPEND join_inputs "${baseline}")
    endif()
  endforeach()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}-cohort.dir")
  set(all_facts "")
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    string(MD5 hash "${source}")
    set(facts "${folder}/${hash}.facts")
    add_custom_command(OUTPUT "${facts}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND "${program}" -p "${CMAKE_BINARY_DIR}" ${file_options} --quiet
              "--emit-facts=${facts}" "--depfile=${facts}.d" "${source}"
      DEPENDS "${program}" "${source}" DEPFILE "${facts}.d"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Analysing ${name} with cohort-tidy" VERBATIM)
    list(APPEND all_facts "${facts}")
  endforeach()

  add_custom_command(OUTPUT "${folder}/passed"
    COMMAND "${program}" --join "--source-root=${CMAKE_BINARY_DIR}"
            ${join_options} ${all_facts}
    COMMAND "${CMAKE_COMMAND}" -E touch "${folder}/passed"
    DEPENDS ${all_facts} ${join_inputs}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Checking ${target} with cohort-tidy" VERBATIM)
  set(all ALL)
  if(ARG_EXCLUDE_FROM_ALL)
    set(all "")
  endif()
  add_custom_target(${target}-cohort ${all} DEPENDS "${folder}/passed")
  # The sources may include headers that the target's build generates.
  add_dependencies(${target}-cohort ${target})
endfunction()

cmake_policy(POP)
