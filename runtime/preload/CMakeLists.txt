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

# Makes lib/arcprof/NAME.so, which `arcprof record --NAME` loads too.
function(add_wrapper_library name)
  set(target arcprof_${name})
  add_library(${target} MODULE symbol_tables.cpp ${ARGN})
  target_link_libraries(${target} PRIVATE arcprof_common arcprof_system_calls arcprof_glibc
                                          ${CMAKE_DL_LIBS})
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:
    -O2 -fno-builtin -fno-exceptions -fno-rtti -fno-sanitize=all -fasynchronous-unwind-tables
    -ftls-model=initial-exec -U_GLIBCXX_ASSERTIONS>)
  target_link_options(${target} PRIVATE LINKER:-z,now LINKER:-z,separate-code LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}/arcprof"
    SKIP_BUILD_RPATH ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  install(TARGETS ${target} LIBRARY DESTINATION lib/arcprof)
endfunction()

# It comes before the user's own preloaded libraries, one of which may be an allocator. The others
# come after them.
add_wrapper_library(heap allocators.cpp unseen_allocators.cpp)

add_wrapper_library(locks locks.cpp)
# Its assembly names its functions, which link-time optimisation would not see.
target_compile_options(arcprof_locks PRIVATE -fno-lto)
target_link_options(arcprof_locks PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/locks.map")
set_property(TARGET arcprof_locks PROPERTY LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/locks.map")
