find_package(ZLIB REQUIRED)

set(llvm ${ARCPROF_LLVM_FOR_TOOL})
arcprof_llvm_config(${llvm} llvm_headers --includedir)
# Static, since loading the whole of libLLVM takes longer than most reports. Not every distribution
# has the archives.
arcprof_llvm_config(${llvm} llvm_folder --libdir)
set(linking --link-static)
if(NOT EXISTS "${llvm_folder}/libLLVMSupport.a")
  set(linking --link-shared)
endif()
arcprof_llvm_config(${llvm} llvm_libraries ${linking} --libfiles debuginfodwarf object)
arcprof_llvm_config(${llvm} llvm_system_libraries ${linking} --system-libs)
list(FILTER llvm_system_libraries EXCLUDE REGEX "z3|xml2")  # for parts that are not linked

add_library(arcprof_llvm INTERFACE)
target_include_directories(arcprof_llvm SYSTEM INTERFACE ${llvm_headers})
target_link_libraries(arcprof_llvm INTERFACE ${llvm_libraries} ${llvm_system_libraries})
# conda's libraries need the libstdc++ beside them, which may be newer than the compiler's.
if(EXISTS "${llvm_folder}/libstdc++.so")
  target_link_directories(arcprof_llvm INTERFACE "${llvm_folder}")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(arcprof_support STATIC ${sources})
target_link_libraries(arcprof_support PUBLIC arcprof_tool_options arcprof_llvm PRIVATE ZLIB::ZLIB)
