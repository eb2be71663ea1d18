find_package(ZLIB REQUIRED)

set(llvm ${ARCPROF_LLVM_FOR_TOOL})
arcprof_llvm_config(${llvm} llvm_headers --includedir)
# Static, since loading the whole of libLLVM takes longer than most reports.
arcprof_llvm_config(${llvm} llvm_libraries --link-static --libfiles debuginfodwarf object)
arcprof_llvm_config(${llvm} llvm_system_libraries --link-static --system-libs)
list(FILTER llvm_system_libraries EXCLUDE REGEX "z3|xml2")  # for parts that are not linked

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(arcprof_support STATIC ${sources})
target_include_directories(arcprof_support SYSTEM PUBLIC ${llvm_headers})
target_link_libraries(arcprof_support
  PUBLIC arcprof_tool_options ${llvm_libraries} ${llvm_system_libraries} PRIVATE ZLIB::ZLIB)
