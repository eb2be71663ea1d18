find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_library(arcprof_tool_options INTERFACE)
target_link_libraries(arcprof_tool_options INTERFACE arcprof_common fmt::fmt Threads::Threads)
# GCC 12 warns of impossible overlaps inside std::string's own code (GCC bug 105329).
target_compile_options(arcprof_tool_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# Later versions of fmt have moved join() to ranges.h, and format() out of core.h.
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  target_compile_options(arcprof_tool_options INTERFACE "SHELL:-include fmt/ranges.h")
endif()
# From version 18 on, clang mangles one of the symbols of fmt 9 otherwise than GCC does.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 18
   AND fmt_VERSION VERSION_LESS 10)
  target_compile_options(arcprof_tool_options INTERFACE -fclang-abi-compat=17)
endif()
if(ARCPROF_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(arcprof_tool_options INTERFACE ${sanitizers}
                         $<$<CONFIG:Release>:-O1>)  # -O2 takes far longer
  target_link_options(arcprof_tool_options INTERFACE ${sanitizers})
endif()

# The same objects go into the tool and into the library for applications.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# An installed tool must find libraries that are not the system's, such as conda's.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

set(CMAKE_UNITY_BUILD ${ARCPROF_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)

# A library of the sources in the given folders. Each is compiled in one piece with those of its
# subfolders that are given too.
function(arcprof_add_layer target)
  add_library(${target} STATIC)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    string(REGEX REPLACE "/.*" "" group ${folder})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

add_subdirectory(support)
add_subdirectory(profile)
add_subdirectory(analysis)
add_subdirectory(formats)
add_subdirectory(library)
add_subdirectory(wrapper)
add_subdirectory(cli)
add_subdirectory(manual)
