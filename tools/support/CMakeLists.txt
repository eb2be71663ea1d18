find_package(nlohmann_json 3.4 REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(arcprof_support STATIC ${sources})
target_link_libraries(arcprof_support PUBLIC arcprof_tool_options PRIVATE ZLIB::ZLIB)
