file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(arcprof_analysis STATIC ${sources})
target_link_libraries(arcprof_analysis PUBLIC arcprof_profile)
