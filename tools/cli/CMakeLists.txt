find_package(CLI11 2.0 REQUIRED)

add_executable(arcprof
  annotate.cpp
  export.cpp
  flags.cpp
  input.cpp
  main.cpp
  output.cpp
  report.cpp
  source_files.cpp)
target_link_libraries(arcprof PRIVATE arcprof_formats CLI11::CLI11)
set_target_properties(arcprof PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${ARCPROF_BIN_DIR}")
install(TARGETS arcprof RUNTIME DESTINATION bin)
