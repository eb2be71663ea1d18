# The man page and the shells' completion, written by a program that holds the tool's commands.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION share/doc/arcprof)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" DESTINATION share/doc/arcprof)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION share/doc/arcprof RENAME copyright)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No man page or completion: writing them takes CMAKE_CROSSCOMPILING_EMULATOR")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(arcprof_manual_writer ${sources})
target_link_libraries(arcprof_manual_writer PRIVATE arcprof_commands)

set(share "${ARCPROF_OUTPUT_DIR}/share")
set(man "${share}/man/man1")
set(bash "${share}/bash-completion/completions")
set(zsh "${share}/zsh/vendor-completions")
configure_file(arcprof.1.in arcprof.1.in @ONLY)
set(outline "${CMAKE_CURRENT_BINARY_DIR}/arcprof.1.in")
set(variables "${CMAKE_CURRENT_BINARY_DIR}/variables.md")
add_custom_command(OUTPUT "${man}/arcprof.1" "${bash}/arcprof" "${zsh}/_arcprof" "${variables}"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${man}" "${bash}" "${zsh}"
  COMMAND arcprof_manual_writer "${bash}/arcprof" "${zsh}/_arcprof" "${man}/arcprof.1"
          "${outline}" "${variables}"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink arcprof.1 "${man}/arcprof-cc.1"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink arcprof.1 "${man}/arcprof-c++.1"
  DEPENDS arcprof_manual_writer "${outline}" VERBATIM)
add_custom_target(arcprof_manual ALL DEPENDS "${man}/arcprof.1")
install(DIRECTORY "${share}/man" "${share}/bash-completion" "${share}/zsh" DESTINATION share)

# The manual's page of variables is kept in the checkout, where people read it.
add_custom_target(arcprof_update_docs
  COMMAND "${CMAKE_COMMAND}" -E copy "${variables}" "${PROJECT_SOURCE_DIR}/docs" VERBATIM)
add_dependencies(arcprof_update_docs arcprof_manual)
