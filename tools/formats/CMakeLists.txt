find_path(ARCPROF_PROTOZERO protozero/pbf_writer.hpp REQUIRED)
# Its folder may be /usr/include, whose other headers would not suit a compiler with a sysroot.
set(protozero "${CMAKE_CURRENT_BINARY_DIR}/protozero-only")
file(MAKE_DIRECTORY "${protozero}")
file(CREATE_LINK "${ARCPROF_PROTOZERO}/protozero" "${protozero}/protozero" SYMBOLIC)

file(GLOB page_sources CONFIGURE_DEPENDS html/page/*.html html/page/*.css html/page/*.js)
set(pages "${CMAKE_CURRENT_BINARY_DIR}/pages.cpp")
add_custom_command(
  OUTPUT "${pages}"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${pages}" -P "${CMAKE_CURRENT_SOURCE_DIR}/html/page/Embed.cmake"
  DEPENDS html/page/Embed.cmake ${page_sources}
  VERBATIM)

arcprof_add_layer(arcprof_formats common report compare html export)
target_sources(arcprof_formats PRIVATE "${pages}")
target_compile_definitions(arcprof_formats PUBLIC ARCPROF_VERSION="${PROJECT_VERSION}")
target_include_directories(arcprof_formats SYSTEM PRIVATE "${protozero}")
target_link_libraries(arcprof_formats PUBLIC arcprof_analysis)
