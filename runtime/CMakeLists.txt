include(CheckCXXCompilerFlag)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__aarch64__ "" ARCPROF_FOR_AARCH64)
if(ARCPROF_FOR_AARCH64)
  set(machine aarch64)
  # Landing pads cost nothing, and keep BTI on for an executable that links libarcprof.a.
  set(machine_options -mgeneral-regs-only -mno-outline-atomics -mbranch-protection=bti)
else()
  set(machine x86_64)
  set(machine_options -mno-sse -mno-mmx)
  # -march=native may bring APX, whose registers r16 to r31 the entry points do not save.
  check_cxx_compiler_flag(-mno-apxf ARCPROF_COMPILER_KNOWS_APX)
  if(ARCPROF_COMPILER_KNOWS_APX)
    list(APPEND machine_options -mno-apxf)
  endif()
  # Keeps CET on for an executable that links libarcprof.a. The assembly needs it too.
  add_compile_options(-fcf-protection=full)
endif()

# A runtime for another machine lies beside this one's, where the pass expects it.
set(folder "")
if(CMAKE_CROSSCOMPILING)
  set(folder /${machine}-linux-gnu)
endif()

# A compiler may bring headers and libraries of an older glibc than the programs will run with.
add_library(arcprof_glibc INTERFACE)
check_cxx_symbol_exists(_dl_find_object dlfcn.h ARCPROF_HAS_FIND_OBJECT)
if(ARCPROF_HAS_FIND_OBJECT)
  target_link_options(arcprof_glibc INTERFACE LINKER:-z,defs)
else()
  execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc ERROR_QUIET)
  if(CMAKE_CROSSCOMPILING OR NOT glibc MATCHES "[0-9.]+" OR CMAKE_MATCH_0 VERSION_LESS 2.35)
    message(FATAL_ERROR "arcprof needs glibc 2.35 or later, for _dl_find_object.")
  endif()
  target_compile_options(arcprof_glibc INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-include${CMAKE_CURRENT_SOURCE_DIR}/base/old_sysroot.h>")
endif()

# For other libraries that use runtime/base/system.h.
add_library(arcprof_system_calls INTERFACE)
if(ARCPROF_FOR_AARCH64)
  target_sources(arcprof_system_calls INTERFACE base/aarch64/vector_state.cpp
                                                base/aarch64/vector_registers.S)
endif()

# Hooks run where the compiler expects no call. So the runtime uses no vector register, and the
# compiler must not bring in libc's memcpy, which does. It is optimised in every build type.
set(runtime_options
  -O2 -ftls-model=initial-exec ${machine_options} -fno-builtin -fno-exceptions -fno-rtti
  -fno-threadsafe-statics -fno-stack-protector -fno-sanitize=all -fno-lto -fasynchronous-unwind-tables
  -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

# Makes the object library arcprof_runtime_NAME of the sources in the folder NAME. Those that follow
# X86_64 or AARCH64 lie in that machine's subfolder.
function(add_runtime_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 for "" "" "X86_64;AARCH64")
  string(TOUPPER ${machine} upper_machine)
  list(TRANSFORM for_${upper_machine} PREPEND ${machine}/)
  set(sources ${for_UNPARSED_ARGUMENTS} ${for_${upper_machine}})
  list(TRANSFORM sources PREPEND ${name}/)
  set(target arcprof_runtime_${name})
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PRIVATE arcprof_common arcprof_glibc)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${runtime_options}>")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  set(folder_targets ${folder_targets} ${target} PARENT_SCOPE)
  set(objects ${objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

# Each folder includes only from those before it.
set(folder_targets "")
set(objects "")
add_runtime_folder(base
  append_only_map.cpp clock.cpp diagnostics.cpp global_lock.cpp intern_table.cpp own_stack.cpp
  process_info.cpp settings.cpp
  X86_64 cpu.cpp
  AARCH64 cpu.cpp vector_registers.S vector_state.cpp)
add_runtime_folder(storage
  baseline.cpp child_area.cpp file_on_disk.cpp profile_file.cpp snapshot_file.cpp thread_state.cpp)
add_runtime_folder(modules
  code_ranges.cpp functions.cpp light_functions.cpp objects.cpp startup_modules.cpp
  timed_names.cpp)
add_runtime_folder(tree
  call_sampling.cpp callbacks.cpp child_table.cpp clock_costs.cpp counter_table.cpp invariants.cpp
  journal.cpp retiming.cpp timeline.cpp timing.cpp tree.cpp waits.cpp)
add_runtime_folder(sampler
  full_stacks.cpp perf_event.cpp sample_rate.cpp sampler.cpp signal_mask.cpp stack_excerpts.cpp)
add_runtime_folder(threads
  current_context.cpp thread.cpp thread_names.cpp)
add_runtime_folder(latency
  durations.cpp latency.cpp slow_calls.cpp)
add_runtime_folder(arcs
  arc_table.cpp arcs.cpp)
add_runtime_folder(work
  work_counters.cpp)
add_runtime_folder(hooks
  borrowed_context.cpp calibration.cpp edge_cache.cpp fibers.cpp hooks.cpp library_calls.cpp
  region_names.cpp regions.cpp stale_frames.cpp tail_calls.cpp
  X86_64 entry_points.S
  AARCH64 entry_points.S)
add_runtime_folder(mcount
  arc_cache.cpp calls.cpp init.cpp shadow_stack.cpp sites.cpp
  X86_64 entry_points.S layout.cpp
  AARCH64 entry_points.S)
add_runtime_folder(heap
  block_table.cpp heap_profile.cpp sites.cpp)
add_runtime_folder(locks
  lock_names.cpp lock_profile.cpp lock_table.cpp memory_changes.cpp places.cpp)
add_runtime_folder(process
  api.cpp attach.cpp mcount_start.cpp preload_hooks.cpp process.cpp sample_signal.cpp)
target_compile_definitions(arcprof_runtime_tree PRIVATE $<$<CONFIG:Debug>:ARCPROF_DEBUG>)

# These hide functions of a shared library, which the archive cannot do.
set(archive_targets ${folder_targets})
set(archive_objects ${objects})
add_runtime_folder(libgomp
  lookup.cpp wrappers.cpp)

add_library(arcprof_runtime SHARED ${objects})
target_link_libraries(arcprof_runtime PRIVATE arcprof_glibc)
# Lazy binding would clobber registers too, and threads may be inside the runtime at any dlclose.
target_link_options(arcprof_runtime PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:--as-needed
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map")
set_property(TARGET arcprof_runtime PROPERTY LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/versions.map")

# The archive has one member, so that any reference brings in all of it. Its C++ symbols are local
# and in no group, or the linker might swap an inline function for the program's own copy, which
# may have hooks or use vector registers.
#
# mold takes a strong definition from libc.a before a weak one from here. So the names that are
# strong there become so here, by way of being local. Programs may define the other hooks themselves.
set(strong __monstartup _mcleanup _mcount __fentry__)
list(TRANSFORM strong PREPEND --localize-symbol= OUTPUT_VARIABLE localize)
list(TRANSFORM strong PREPEND --globalize-symbol= OUTPUT_VARIABLE globalize)
# The runtime brings in libc's pthread_key_create. GCC's libraries then take the program for one with
# threads, and call these through weak references, which bring in nothing.
set(threading cond_broadcast cond_destroy cond_init cond_wait create getspecific join mutex_destroy
              mutex_init mutex_lock mutex_trylock mutex_unlock once)
list(TRANSFORM threading PREPEND --undefined=pthread_)
set(whole "${CMAKE_CURRENT_BINARY_DIR}/arcprof.o")
add_custom_command(OUTPUT "${whole}"
  COMMAND "${CMAKE_LINKER}" -r -o joined.o ${archive_objects}
  COMMAND "${CMAKE_OBJCOPY}" --remove-section=.group --wildcard --localize-symbol=_Z*
          --strip-symbol=*@GLIBC_* ${localize} joined.o
  COMMAND "${CMAKE_OBJCOPY}" ${globalize} joined.o
  COMMAND "${CMAKE_LINKER}" -r -T "${CMAKE_CURRENT_SOURCE_DIR}/one_section.ld" -o "${whole}" joined.o
          ${threading}
  DEPENDS ${archive_targets} ${archive_objects} one_section.ld
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(arcprof_runtime_static STATIC "${whole}")

set_target_properties(arcprof_runtime arcprof_runtime_static PROPERTIES
  OUTPUT_NAME arcprof LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}${folder}"
  ARCHIVE_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}${folder}")
install(TARGETS arcprof_runtime arcprof_runtime_static
        LIBRARY DESTINATION lib${folder} ARCHIVE DESTINATION lib${folder})
