find_package(CLI11 2.0 REQUIRED)
set(CURSES_NEED_WIDE ON)
find_package(Curses REQUIRED)

# Objects, since a linker would leave an archive's commands out: nothing refers to them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(arcprof_commands OBJECT ${sources})
target_link_libraries(arcprof_commands PUBLIC arcprof_formats
                                       PRIVATE arcprof_wrapper CLI11::CLI11 ${CURSES_LIBRARIES})

# Other files must not meet the macros of curses.
set_source_files_properties(top_screen.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(arcprof main.cpp)
target_link_libraries(arcprof PRIVATE arcprof_commands)
set_target_properties(arcprof PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${ARCPROF_BIN_DIR}")
install(TARGETS arcprof RUNTIME DESTINATION bin)
