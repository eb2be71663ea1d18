list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
find_package(Libdw REQUIRED)

arcprof_add_layer(arcprof_profile model file symbols unwind load)
target_link_libraries(arcprof_profile PUBLIC arcprof_support arcprof_names PRIVATE Libdw::Libdw)
target_link_options(arcprof_profile INTERFACE LINKER:--gc-sections)
