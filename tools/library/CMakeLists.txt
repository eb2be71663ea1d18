add_library(arcprof_export SHARED export.cpp opened_profile.cpp)
target_link_libraries(arcprof_export PRIVATE arcprof_formats)
# It shows only its own names, so that its LLVM and its templates never meet the program's.
set(symbols "${CMAKE_CURRENT_SOURCE_DIR}/symbols.map")
target_link_options(arcprof_export PRIVATE "LINKER:--version-script=${symbols}")
set_target_properties(arcprof_export PROPERTIES
  OUTPUT_NAME arcprof-export LIBRARY_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}" LINK_DEPENDS "${symbols}")
install(TARGETS arcprof_export LIBRARY DESTINATION lib)
