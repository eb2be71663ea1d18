include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__aarch64__ "" ARCPROF_FOR_AARCH64)
if(ARCPROF_FOR_AARCH64)
  set(machine aarch64)
  # Landing pads cost nothing, and keep BTI on for an executable that links libarcprof.a.
  set(machine_options -mgeneral-regs-only -mno-outline-atomics -mbranch-protection=bti)
else()
  set(machine x86_64)
  set(machine_options -mno-sse -mno-mmx)
endif()

# A runtime for another machine lies beside this one's, where the pass expects it.
set(folder "")
if(CMAKE_CROSSCOMPILING)
  set(folder /${machine}-linux-gnu)
endif()

# For other libraries that use runtime/base/system.h.
add_library(arcprof_system_calls INTERFACE)
if(ARCPROF_FOR_AARCH64)
  target_sources(arcprof_system_calls INTERFACE base/aarch64/vector_state.cpp
                                                base/aarch64/vector_registers.S)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp *.S)
set(left_out preload x86_64 aarch64)
list(REMOVE_ITEM left_out ${machine})
list(JOIN left_out | left_out)
list(FILTER sources EXCLUDE REGEX "(^|/)(${left_out})/")
add_library(arcprof_runtime_objects OBJECT ${sources})
target_link_libraries(arcprof_runtime_objects PRIVATE arcprof_common)

# Hooks run where the compiler expects no call. So the runtime uses no vector register, and the
# compiler must not bring in libc's memcpy, which does. It is optimised in every build type.
target_compile_options(arcprof_runtime_objects PRIVATE $<$<COMPILE_LANGUAGE:CXX>:
  -O2 -ftls-model=initial-exec ${machine_options} -fno-builtin -fno-exceptions -fno-rtti
  -fno-threadsafe-statics -fno-stack-protector -fno-sanitize=all -fno-lto -fasynchronous-unwind-tables
  -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>>)
set_target_properties(arcprof_runtime_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(arcprof_runtime SHARED $<TARGET_OBJECTS:arcprof_runtime_objects>)
# Lazy binding would clobber registers too, and threads may be inside the runtime at any dlclose.
target_link_options(arcprof_runtime PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:-z,defs
                                            LINKER:--as-needed
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map")
set_property(TARGET arcprof_runtime PROPERTY LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/versions.map")

# The archive has one member, so that any reference brings in all of it. Its C++ symbols are local
# and in no group, or the linker might swap an inline function for the program's own copy, which
# may have hooks or use vector registers.
set(whole "${CMAKE_CURRENT_BINARY_DIR}/arcprof.o")
add_custom_command(OUTPUT "${whole}"
  COMMAND "${CMAKE_LINKER}" -r -o joined.o $<TARGET_OBJECTS:arcprof_runtime_objects>
  COMMAND "${CMAKE_OBJCOPY}" --remove-section=.group --wildcard --localize-symbol=_Z*
          --strip-symbol=*@GLIBC_* joined.o
  COMMAND "${CMAKE_LINKER}" -r -T "${CMAKE_CURRENT_SOURCE_DIR}/one_section.ld" -o "${whole}" joined.o
  DEPENDS arcprof_runtime_objects $<TARGET_OBJECTS:arcprof_runtime_objects> one_section.ld
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(arcprof_runtime_static STATIC "${whole}")

set_target_properties(arcprof_runtime arcprof_runtime_static PROPERTIES
  OUTPUT_NAME arcprof LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}${folder}"
  ARCHIVE_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}${folder}")
install(TARGETS arcprof_runtime arcprof_runtime_static
        LIBRARY DESTINATION lib${folder} ARCHIVE DESTINATION lib${folder})
