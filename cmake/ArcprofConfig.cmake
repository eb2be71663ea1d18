# find_package(Arcprof) provides two functions, which do nothing unless -DARCPROF=ON:
#
#   arcprof_instrument(target...)   compiles these targets' C and C++ sources with the plugin
#   arcprof_instrument_all()        does so for every target of the build

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Arcprof_FOUND FALSE)
  set(Arcprof_NOT_FOUND_MESSAGE "Arcprof needs CMake 3.20 or later.")
  return()
endif()
cmake_policy(VERSION 3.20)

option(ARCPROF "Instrument targets for profiling with arcprof" OFF)
include("${CMAKE_CURRENT_LIST_DIR}/ArcprofInstrument.cmake")
