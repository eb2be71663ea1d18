# find_package(Arcprof) provides two functions, which do nothing unless -DARCPROF=ON:
#
#   arcprof_instrument(target...)   compiles these targets' C and C++ sources with the plugin
#   arcprof_instrument_all()        does so for every target of the build
#
# It also provides the target Arcprof::api, for code that includes <arcprof/arcprof.h>.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Arcprof_FOUND FALSE)
  set(Arcprof_NOT_FOUND_MESSAGE "Arcprof needs CMake 3.20 or later.")
  return()
endif()
cmake_policy(VERSION 3.20)

option(ARCPROF "Instrument targets for profiling with arcprof" OFF)
include("${CMAKE_CURRENT_LIST_DIR}/ArcprofInstrument.cmake")

if(NOT TARGET Arcprof::api)
  get_filename_component(_arcprof_headers "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
  add_library(Arcprof::api INTERFACE IMPORTED)
  set_target_properties(Arcprof::api PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_arcprof_headers}")
  unset(_arcprof_headers)
endif()
