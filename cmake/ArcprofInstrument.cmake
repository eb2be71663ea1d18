# The two public functions only note what is wanted. The work waits for the end of the top
# CMakeLists.txt, when every target and source is known.

function(arcprof_instrument)
  if(NOT ARCPROF)
    return()
  endif()
  foreach(target IN LISTS ARGN)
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
    else()
      message(WARNING "arcprof_instrument: this build compiles no code for \"${target}\". "
                      "Name the targets that hold its code, or that use it.")
    endif()
  endforeach()
  _arcprof_schedule()
endfunction()

function(arcprof_instrument_all)
  if(ARCPROF)
    set_property(GLOBAL PROPERTY _arcprof_all TRUE)
    _arcprof_schedule()
  endif()
endfunction()

function(_arcprof_schedule)
  get_property(scheduled GLOBAL PROPERTY _arcprof_scheduled)
  if(NOT scheduled)
    set_property(GLOBAL PROPERTY _arcprof_scheduled TRUE)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _arcprof_apply)
  endif()
endfunction()

function(_arcprof_apply)
  cmake_path(SET plugins NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../arcprof")
  if(NOT EXISTS "${plugins}/pass.so")
    message(FATAL_ERROR "arcprof: this install is incomplete: ${plugins}/pass.so is missing.")
  endif()

  get_property(all GLOBAL PROPERTY _arcprof_all)
  if(all)
    _arcprof_targets_below("${CMAKE_SOURCE_DIR}" targets)
  else()
    get_property(targets GLOBAL PROPERTY _arcprof_targets)
    list(REMOVE_DUPLICATES targets)
  endif()

  # A package manager may install a new plugin with an old date. So objects depend on a stamp,
  # which each build holds against the plugin's contents.
  set(stamp "${CMAKE_BINARY_DIR}/CMakeFiles/arcprof-plugin.stamp")
  add_custom_target(arcprof_plugin_stamp
    COMMAND "${CMAKE_COMMAND}" "-DPLUGINS=${plugins}" "-DSTAMP=${stamp}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ArcprofStamp.cmake"
    BYPRODUCTS "${stamp}" COMMENT "Checking the arcprof plugin" VERBATIM)

  foreach(target IN LISTS targets)
    _arcprof_languages("${target}" "${plugins}" languages)
    foreach(language IN LISTS languages)
      set(applies "$<COMPILE_LANGUAGE:${language}>")
      target_compile_options("${target}" PRIVATE
        "$<${applies}:-fpass-plugin=${plugins}/pass.so>"
        "$<${applies}:SHELL:-Xclang \"-fdepfile-entry=${stamp}\">")
    endforeach()
    add_dependencies("${target}" arcprof_plugin_stamp)
  endforeach()
endfunction()

function(_arcprof_is_compiled_here target result)
  get_target_property(type "${target}" TYPE)
  get_target_property(imported "${target}" IMPORTED)
  if(NOT imported AND type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(_arcprof_targets_below directory result)
  set(found "")
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    _arcprof_is_compiled_here("${target}" compiled_here)
    if(compiled_here)
      list(APPEND found "${target}")
    endif()
  endforeach()
  get_directory_property(subdirectories DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    _arcprof_targets_below("${subdirectory}" below)
    list(APPEND found ${below})
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Gives those of C and CXX whose compiler can load the plugin. Another compiler is an error only if
# the target uses it, since project() enables C for many a build that has no C source.
function(_arcprof_languages target plugins result)
  get_target_property(directory "${target}" BINARY_DIR)
  get_target_property(sources "${target}" SOURCES)
  set(languages "")
  set(unsupported "")
  foreach(language C CXX)
    foreach(fact COMPILER_ID COMPILER_VERSION SOURCE_FILE_EXTENSIONS)
      get_directory_property(${fact} DIRECTORY "${directory}" DEFINITION CMAKE_${language}_${fact})
    endforeach()
    string(REGEX MATCH "^[0-9]+" major "${COMPILER_VERSION}")
    if(COMPILER_ID STREQUAL "Clang" AND EXISTS "${plugins}/pass-${major}.so")
      list(APPEND languages ${language})
    elseif(COMPILER_ID)
      set(unsupported ${language} "${COMPILER_ID} ${COMPILER_VERSION}")
      foreach(source IN LISTS sources)
        # A source may be the end of a generator expression.
        if(source MATCHES "\\.([^./>]+)>*$" AND CMAKE_MATCH_1 IN_LIST SOURCE_FILE_EXTENSIONS)
          _arcprof_refuse("${target}" "${plugins}" ${unsupported})
        endif()
      endforeach()
    endif()
  endforeach()
  # Sources that come from a linked interface library are not listed above.
  if(unsupported AND NOT languages)
    _arcprof_refuse("${target}" "${plugins}" ${unsupported})
  endif()
  set(${result} "${languages}" PARENT_SCOPE)
endfunction()

function(_arcprof_refuse target plugins language compiler)
  file(GLOB versions RELATIVE "${plugins}" "${plugins}/pass-*.so")
  list(TRANSFORM versions REPLACE "[^0-9]" "")
  list(GET versions -1 newest)
  list(JOIN versions " or " versions)
  message(FATAL_ERROR
    "arcprof needs clang ${versions}, but the ${language} compiler of \"${target}\" is "
    "${compiler}. Configure a new build folder with\n"
    "  -DCMAKE_C_COMPILER=clang-${newest} -DCMAKE_CXX_COMPILER=clang++-${newest}\n"
    "or turn profiling off with -DARCPROF=OFF.")
endfunction()
