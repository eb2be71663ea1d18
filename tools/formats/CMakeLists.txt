find_package(nlohmann_json 3.4 REQUIRED)

add_library(arcprof_formats STATIC
  annotate.cpp
  callgrind.cpp
  flat_profile.cpp
  gmon.cpp
  graph_report.cpp
  heading.cpp
  json.cpp
  objects_report.cpp
  report.cpp
  symbols_elf.cpp
  table.cpp
  text.cpp)
target_compile_definitions(arcprof_formats PUBLIC ARCPROF_VERSION="${PROJECT_VERSION}")
target_link_libraries(arcprof_formats PUBLIC arcprof_analysis PRIVATE nlohmann_json::nlohmann_json)
