# The only part of arcprof that wraps functions of libc, and only `arcprof record` loads it.
add_library(arcprof_preload MODULE access.cpp hooks.cpp life.cpp signals.cpp thread_names.cpp)
target_link_libraries(arcprof_preload PRIVATE arcprof_common arcprof_runtime arcprof_system_calls
                                              arcprof_glibc ${CMAKE_DL_LIBS})
# It is optimised in every build type, so that a thread's start routine is reached by a tail call.
target_compile_options(arcprof_preload PRIVATE $<$<COMPILE_LANGUAGE:CXX>:
  -O2 -fno-exceptions -fno-rtti -fno-sanitize=all -fasynchronous-unwind-tables -U_GLIBCXX_ASSERTIONS>)
target_link_options(arcprof_preload PRIVATE LINKER:-z,initfirst LINKER:-z,now LINKER:--as-needed)
# It needs no search path: the runtime is preloaded beside it.
set_target_properties(arcprof_preload PROPERTIES
  PREFIX "" OUTPUT_NAME preload LIBRARY_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}/arcprof"
  SKIP_BUILD_RPATH ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
install(TARGETS arcprof_preload LIBRARY DESTINATION lib/arcprof)

# `arcprof record --heap` loads this too. It comes before the user's own preloaded libraries, one of
# which may be an allocator, while the other comes after them.
add_library(arcprof_heap MODULE allocator_symbols.cpp allocators.cpp)
target_link_libraries(arcprof_heap PRIVATE arcprof_common arcprof_system_calls arcprof_glibc
                                           ${CMAKE_DL_LIBS})
target_compile_options(arcprof_heap PRIVATE $<$<COMPILE_LANGUAGE:CXX>:
  -O2 -fno-builtin -fno-exceptions -fno-rtti -fno-sanitize=all -fasynchronous-unwind-tables
  -ftls-model=initial-exec -U_GLIBCXX_ASSERTIONS>)
target_link_options(arcprof_heap PRIVATE LINKER:-z,now LINKER:-z,separate-code LINKER:--as-needed)
set_target_properties(arcprof_heap PROPERTIES
  PREFIX "" OUTPUT_NAME heap LIBRARY_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}/arcprof"
  SKIP_BUILD_RPATH ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
install(TARGETS arcprof_heap LIBRARY DESTINATION lib/arcprof)
