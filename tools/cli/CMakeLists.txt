find_package(CLI11 2.0 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(arcprof ${sources})
target_link_libraries(arcprof PRIVATE arcprof_formats CLI11::CLI11)
set_target_properties(arcprof PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${ARCPROF_BIN_DIR}")
install(TARGETS arcprof RUNTIME DESTINATION bin)
