if(NOT ARCPROF_FOR_AARCH64)
  find_library(ARCPROF_UNWIND_REMOTE unwind-x86_64 REQUIRED)
endif()

arcprof_add_layer(arcprof_profile model file symbols unwind load)
# libunwind has _Unwind_* functions of its own: libgcc's must come first, for our exceptions.
target_link_libraries(arcprof_profile PUBLIC arcprof_support PRIVATE gcc_s ${ARCPROF_UNWIND_REMOTE})
target_link_options(arcprof_profile INTERFACE LINKER:--gc-sections)
