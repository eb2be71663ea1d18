# What a project gets, whether from find_package or from add_subdirectory.

option(ARCPROF "Instrument targets for profiling with arcprof" OFF)
set(ARCPROF_LIST "" CACHE FILEPATH "A list that chooses what arcprof instruments, in every target")

include("${CMAKE_CURRENT_LIST_DIR}/ArcprofCompile.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ArcprofInstrument.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ArcprofLink.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ArcprofRegressionTest.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ArcprofTargets.cmake")

# Says where arcprof is, and imports its targets. Further arguments, such as GLOBAL, apply to those.
function(_arcprof_declare prefix headers)
  if(TARGET Arcprof::api)
    return()
  endif()
  set_property(GLOBAL PROPERTY _arcprof_prefix "${prefix}")
  add_library(Arcprof::api INTERFACE IMPORTED ${ARGN})
  set_target_properties(Arcprof::api PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${headers}")
  add_library(Arcprof::export SHARED IMPORTED ${ARGN})
  set_target_properties(Arcprof::export PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${headers}"
    IMPORTED_LOCATION "${prefix}/lib/libarcprof-export.so" IMPORTED_SONAME libarcprof-export.so)
  add_executable(Arcprof::arcprof IMPORTED ${ARGN})
  set_target_properties(Arcprof::arcprof PROPERTIES IMPORTED_LOCATION "${prefix}/bin/arcprof")
endfunction()
