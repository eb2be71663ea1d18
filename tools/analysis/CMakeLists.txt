add_library(arcprof_analysis STATIC
  attribution.cpp
  call_graph.cpp
  call_tree.cpp
  components.cpp
  find_function.cpp
  names.cpp
  object_summary.cpp
  short_name.cpp
  source_lines.cpp)
target_link_libraries(arcprof_analysis PUBLIC arcprof_profile)
