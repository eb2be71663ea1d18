cmake_minimum_required(VERSION 3.20)

if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  include(cmake/ArcprofSubproject.cmake)
  return()
endif()

project(Arcprof VERSION 0.1.0 LANGUAGES C CXX ASM
        DESCRIPTION "Exact call counts and trustworthy times for C and C++ on Linux")

option(ARCPROF_WERROR "Treat compiler warnings as errors" OFF)
option(ARCPROF_SANITIZE "Build the tool and its unit tests with ASan and UBSan" OFF)
option(ARCPROF_UNITY "Compile many of a folder's sources at once, in a third of the time" ON)
option(ARCPROF_BUILD_TESTS "Build the tests" OFF)
option(ARCPROF_RUNTIME_ONLY "Build only the runtime, which needs no library but libc"
       ${CMAKE_CROSSCOMPILING})

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# -O3 takes longer to compile and gains nothing here.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the installed tree's shape, since the parts find each other by relative path.
if(NOT ARCPROF_OUTPUT_DIR)
  set(ARCPROF_OUTPUT_DIR "${PROJECT_BINARY_DIR}")
endif()
set(ARCPROF_BIN_DIR "${ARCPROF_OUTPUT_DIR}/bin")
set(ARCPROF_LIB_DIR "${ARCPROF_OUTPUT_DIR}/lib")

add_library(arcprof_common INTERFACE)
target_include_directories(arcprof_common INTERFACE "${PROJECT_SOURCE_DIR}/include"
                                                    "${PROJECT_SOURCE_DIR}")
target_compile_options(arcprof_common INTERFACE -Wall -Wextra -Wshadow
                                                $<$<BOOL:${ARCPROF_WERROR}>:-Werror>)

# GCC spends a tenth of its time on collecting garbage, unless it may use half a gigabyte.
target_compile_options(arcprof_common INTERFACE
                       $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=524288>)

add_subdirectory(runtime)
if(ARCPROF_RUNTIME_ONLY)
  return()
endif()

include(cmake/FindLlvmVersions.cmake)
add_subdirectory(runtime/preload)
add_subdirectory(names)
add_subdirectory(tools)
# A project that holds arcprof needs the pass for its own clang only.
if(ARCPROF_PASS_VERSIONS)
  foreach(major IN LISTS ARCPROF_PASS_VERSIONS)
    if(NOT major IN_LIST ARCPROF_LLVM_FOUND)
      message(FATAL_ERROR "There can be no pass for clang ${major}. It takes version 14 or later, "
                          "and its LLVM's headers: llvm-${major}-dev on Debian. If they are there, "
                          "name them with -DARCPROF_BUILD_OPTIONS=-DLLVM_DIR=FOLDER.")
    endif()
  endforeach()
  set(ARCPROF_LLVM_FOUND ${ARCPROF_PASS_VERSIONS})
endif()
add_subdirectory(pass)
add_subdirectory(cmake)

if(ARCPROF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
