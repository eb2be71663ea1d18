# The two public functions only note what is wanted. The work waits for the end of the top
# CMakeLists.txt, when every target and source is known.

function(arcprof_instrument)
  if(NOT ARCPROF)
    return()
  endif()
  _arcprof_parse_arguments(arcprof_instrument)
  foreach(target IN LISTS given_UNPARSED_ARGUMENTS)
    if(NOT TARGET "${target}")
      message(FATAL_ERROR "arcprof_instrument: there is no target named \"${target}\". "
                          "Call it after add_executable or add_library.")
    endif()
    get_target_property(aliased "${target}" ALIASED_TARGET)
    if(aliased)
      set(target "${aliased}")
    endif()
    _arcprof_is_compiled_here("${target}" compiled_here)
    if(compiled_here)
      set_property(GLOBAL APPEND PROPERTY _arcprof_targets "${target}")
      _arcprof_note_settings(TARGET "${target}")
    else()
      message(WARNING "arcprof_instrument: this build compiles no code for \"${target}\". "
                      "Name the targets that hold its code, or that use it.")
    endif()
  endforeach()
  _arcprof_schedule()
endfunction()

function(arcprof_instrument_all)
  if(NOT ARCPROF)
    return()
  endif()
  _arcprof_parse_arguments(arcprof_instrument_all)
  if(DEFINED given_UNPARSED_ARGUMENTS)
    message(WARNING "arcprof_instrument_all: ignoring \"${given_UNPARSED_ARGUMENTS}\". "
                    "To name targets, call arcprof_instrument.")
  endif()
  set_property(GLOBAL PROPERTY _arcprof_all TRUE)
  _arcprof_note_settings(GLOBAL)
  _arcprof_schedule()
endfunction()

# Sets given_* from the arguments of the calling function.
macro(_arcprof_parse_arguments caller)
  cmake_parse_arguments(PARSE_ARGV 0 given LIGHT MIN_SIZE
                        "INCLUDE;EXCLUDE;INCLUDE_FILE;EXCLUDE_FILE;COUNT_CALLS;LIST")
  if(DEFINED given_MIN_SIZE AND NOT given_MIN_SIZE MATCHES "^[0-9]+$")
    message(FATAL_ERROR "${caller}: MIN_SIZE is \"${given_MIN_SIZE}\". Give a whole number.")
  elseif(MIN_SIZE IN_LIST given_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${caller}: MIN_SIZE needs a number.")
  endif()
endmacro()

# Adds the caller's given_* to the properties of the scope that the arguments name.
function(_arcprof_note_settings)
  foreach(list IN LISTS given_LIST)
    cmake_path(ABSOLUTE_PATH list NORMALIZE)
    set_property(${ARGN} APPEND PROPERTY _arcprof_lists "${list}")
  endforeach()
  if(given_LIGHT)
    set_property(${ARGN} APPEND_STRING PROPERTY _arcprof_settings "-fplugin-arg-arcprof-light\n")
  endif()
  foreach(keyword INCLUDE EXCLUDE INCLUDE_FILE EXCLUDE_FILE MIN_SIZE COUNT_CALLS)
    string(TOLOWER ${keyword} name)
    string(REPLACE _ - name ${name})
    foreach(value IN LISTS given_${keyword})
      _arcprof_setting_line(${name} "${value}" line)
      set_property(${ARGN} APPEND_STRING PROPERTY _arcprof_settings "${line}")
    endforeach()
  endforeach()
endfunction()

function(_arcprof_schedule)
  get_property(scheduled GLOBAL PROPERTY _arcprof_scheduled)
  if(NOT scheduled)
    set_property(GLOBAL PROPERTY _arcprof_scheduled TRUE)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _arcprof_apply)
  endif()
endfunction()

function(_arcprof_apply)
  get_property(prefix GLOBAL PROPERTY _arcprof_prefix)
  set(plugins "${prefix}/lib/arcprof")
  set(stamps "${CMAKE_BINARY_DIR}/CMakeFiles/arcprof")
  if(NOT TARGET arcprof_parts AND NOT EXISTS "${plugins}/pass.so")
    message(FATAL_ERROR "arcprof: this install is incomplete: ${plugins}/pass.so is missing.")
  endif()

  get_property(all GLOBAL PROPERTY _arcprof_all)
  if(all)
    _arcprof_targets_below("${CMAKE_SOURCE_DIR}" targets)
  else()
    get_property(targets GLOBAL PROPERTY _arcprof_targets)
    list(REMOVE_DUPLICATES targets)
  endif()

  _arcprof_add_hooks("${targets}" "${plugins}" "${stamps}" by_gcc)
  _arcprof_add_link_launcher("${targets}" "${by_gcc}" "${plugins}" "${stamps}")
  _arcprof_add_stamp_target("${plugins}" "${stamps}")
endfunction()

# A package manager may install a new plugin with an old date, and ccache looks at neither the
# plugin nor the lists. So each build holds their contents against stamps, on which objects depend.
function(_arcprof_add_stamp_target plugins stamps)
  get_property(names GLOBAL PROPERTY _arcprof_stamp_names)
  list(REMOVE_DUPLICATES names)
  list(JOIN names "," joined_names)
  set(command "${CMAKE_COMMAND}" "-DPLUGINS=${plugins}" "-DSTAMPS=${stamps}"
      "-DNAMES=${joined_names}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ArcprofStamp.cmake")
  # Tools that read compile_commands.json need the files before any build.
  execute_process(COMMAND ${command} COMMAND_ERROR_IS_FATAL ANY)

  list(TRANSFORM names PREPEND "${stamps}/")
  list(TRANSFORM names APPEND .flags)
  list(TRANSFORM names APPEND .h OUTPUT_VARIABLE headers)
  add_custom_target(arcprof_plugin_stamp COMMAND ${command}
    BYPRODUCTS ${names} ${headers} "${stamps}/runtime.stamp"
    COMMENT "Checking the arcprof plugin" VERBATIM)
  if(TARGET arcprof_parts)
    add_dependencies(arcprof_plugin_stamp arcprof_parts)
    set_target_properties(arcprof PROPERTIES EXCLUDE_FROM_ALL FALSE)
  endif()
endfunction()
