file(GLOB sources CONFIGURE_DEPENDS *.cpp x86_64/*.cpp x86_64/*.S)
add_library(arcprof_runtime SHARED ${sources})
target_link_libraries(arcprof_runtime PRIVATE arcprof_common)

# Hooks run where the compiler expects no call. So the runtime uses no vector register, and the
# compiler must not bring in libc's memcpy, which does. It is optimised in every build type.
target_compile_options(arcprof_runtime PRIVATE $<$<COMPILE_LANGUAGE:CXX>:
  -O2 -ftls-model=initial-exec -mno-sse -mno-mmx -fno-builtin -fno-exceptions -fno-rtti -fno-threadsafe-statics
  -fno-stack-protector -fno-sanitize=all -fasynchronous-unwind-tables -U_FORTIFY_SOURCE
  -U_GLIBCXX_ASSERTIONS>)
# Lazy binding would clobber registers too, and threads may be inside the runtime at any dlclose.
target_link_options(arcprof_runtime PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:-z,defs
                                            LINKER:--as-needed)
set_target_properties(arcprof_runtime PROPERTIES
  OUTPUT_NAME arcprof LIBRARY_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}"
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
install(TARGETS arcprof_runtime LIBRARY DESTINATION lib)
