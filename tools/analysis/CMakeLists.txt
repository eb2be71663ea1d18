find_path(ARCPROF_RE2_HEADERS re2/re2.h REQUIRED)
find_library(ARCPROF_RE2 re2 REQUIRED)

arcprof_add_layer(arcprof_analysis tree views filter merge diff budget)
target_include_directories(arcprof_analysis SYSTEM PRIVATE ${ARCPROF_RE2_HEADERS})
target_link_libraries(arcprof_analysis PUBLIC arcprof_profile PRIVATE ${ARCPROF_RE2})
