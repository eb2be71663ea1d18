# find_package(Arcprof) provides these functions, which do nothing unless -DARCPROF=ON:
#
#   arcprof_instrument(target...)      gives these targets' C and C++ sources the profiler's hooks
#   arcprof_instrument_all()           does so for every target of the build
#   arcprof_add_regression_test(...)   adds a test that fails if a program's calls or time grow
#
# and the targets Arcprof::api for <arcprof/arcprof.h>, Arcprof::export for <arcprof/export.h>, and
# Arcprof::arcprof, the tool. share/doc/arcprof/docs/cmake.md has the details.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Arcprof_FOUND FALSE)
  set(Arcprof_NOT_FOUND_MESSAGE "Arcprof needs CMake 3.20 or later.")
  return()
endif()
cmake_policy(VERSION 3.20)

include("${CMAKE_CURRENT_LIST_DIR}/ArcprofPackage.cmake")
# This file may have been found through /lib, which is a link to /usr/lib.
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" _arcprof_prefix)
get_filename_component(_arcprof_prefix "${_arcprof_prefix}/../../.." ABSOLUTE)
_arcprof_declare("${_arcprof_prefix}" "${_arcprof_prefix}/include")
unset(_arcprof_prefix)
