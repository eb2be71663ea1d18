# The tool is developed against 19. Without that, the newest serves.
if(19 IN_LIST ARCPROF_LLVM_FOUND)
  set(llvm 19)
else()
  list(GET ARCPROF_LLVM_FOUND -1 llvm)
endif()
arcprof_llvm_config(${llvm} llvm_headers --includedir)
# Static, since loading the whole of libLLVM takes longer than most reports.
arcprof_llvm_config(${llvm} llvm_libraries --link-static --libfiles symbolize object demangle)
arcprof_llvm_config(${llvm} llvm_system_libraries --link-static --system-libs)
list(FILTER llvm_system_libraries EXCLUDE REGEX "z3|xml2")  # for parts that are not linked

if(NOT ARCPROF_FOR_AARCH64)
  find_library(ARCPROF_UNWIND_REMOTE unwind-x86_64 REQUIRED)
endif()

arcprof_add_layer(arcprof_profile model file symbols unwind load)
target_include_directories(arcprof_profile SYSTEM PRIVATE ${llvm_headers})
# libunwind has _Unwind_* functions of its own: libgcc's must come first, for our exceptions.
target_link_libraries(arcprof_profile PUBLIC arcprof_support
  PRIVATE ${llvm_libraries} ${llvm_system_libraries} gcc_s ${ARCPROF_UNWIND_REMOTE})
target_link_options(arcprof_profile INTERFACE LINKER:--gc-sections)
