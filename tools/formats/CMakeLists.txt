find_package(nlohmann_json 3.4 REQUIRED)
find_package(ZLIB REQUIRED)
find_path(ARCPROF_PROTOZERO protozero/pbf_writer.hpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(arcprof_formats STATIC ${sources})
target_compile_definitions(arcprof_formats PUBLIC ARCPROF_VERSION="${PROJECT_VERSION}")
target_include_directories(arcprof_formats SYSTEM PRIVATE ${ARCPROF_PROTOZERO})
target_link_libraries(arcprof_formats PUBLIC arcprof_analysis
                                      PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
