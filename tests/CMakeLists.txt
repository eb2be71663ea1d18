add_subdirectory(fuzz)
add_subdirectory(unit)

# If this fails, build the target arcprof_update_docs.
add_test(NAME variables_page COMMAND diff -u "${PROJECT_SOURCE_DIR}/docs/variables.md"
                                     "${PROJECT_BINARY_DIR}/tools/manual/variables.md")

# Debian's pytest belongs to the system's Python, which need not be the first on PATH.
set(ARCPROF_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has pytest")

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/moved-install")
add_test(NAME install
         COMMAND "${CMAKE_COMMAND}" "-DBUILD_DIR=${PROJECT_BINARY_DIR}" "-DPREFIX=${prefix}"
                 "-DCONFIG=$<CONFIG>" -P "${CMAKE_CURRENT_SOURCE_DIR}/InstallAndMove.cmake")
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)

file(GLOB_RECURSE suites CONFIGURE_DEPENDS e2e/test_*.py)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM stem)
  string(REGEX REPLACE "^test_" "e2e." name "${stem}")
  add_test(NAME "${name}" COMMAND "${ARCPROF_PYTHON}" -B -m pytest "${suite}")
  set_tests_properties("${name}" PROPERTIES FIXTURES_REQUIRED installed TIMEOUT 1800
                                            ENVIRONMENT "ARCPROF_TEST_PREFIX=${prefix}")
endforeach()

# These spend their time in compilers or a browser, and hardly in the tool: `-LE slow` leaves them
# out.
set(slow cases cmake cmake_builds configuring html html_diff linking lto package pass property
         sanitizers selecting toolchains workloads wrapper_commands wrappers)
list(TRANSFORM slow PREPEND e2e.)
set_tests_properties(${slow} PROPERTIES LABELS slow)
# The longest start first, so that no core is left idle at the end.
set_tests_properties(e2e.aarch64 e2e.cases e2e.cmake e2e.limits e2e.pass e2e.workloads
                     PROPERTIES COST 100)
