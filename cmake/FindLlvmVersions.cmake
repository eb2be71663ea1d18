# Finds each LLVM by its llvm-config; find_package(LLVM) can load only one version. Sets
#   ARCPROF_LLVM_FOUND            the major versions, oldest first
#   ARCPROF_LLVM_CONFIG_<major>   the llvm-config of each
#   ARCPROF_LLVM_FOR_TOOL         the version whose libraries the tool links
set(ARCPROF_LLVM_VERSIONS "" CACHE STRING
    "LLVM major versions to build the pass for; by default, all that are found")
set(ARCPROF_LLVM_HINTS "" CACHE STRING "Folders to search for llvm-config before PATH")
set(oldest_llvm 14)
set(newest_known_llvm 22)
set(usual_llvm 19)  # the tool is developed against it

function(arcprof_llvm_config major result)
  execute_process(COMMAND "${ARCPROF_LLVM_CONFIG_${major}}" ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Appends to `found` the version of each of these programs that is new to it and has its headers.
function(arcprof_try_llvm_configs)
  foreach(program IN LISTS ARGN)
    execute_process(COMMAND "${program}" --version --includedir OUTPUT_VARIABLE answer ERROR_QUIET)
    if(NOT answer MATCHES "^([0-9]+)\\.[^\n]*\n([^\n]+)")
      continue()
    endif()
    set(major ${CMAKE_MATCH_1})
    if(major GREATER_EQUAL oldest_llvm AND NOT major IN_LIST found AND
       EXISTS "${CMAKE_MATCH_2}/llvm/IR/Module.h")
      list(APPEND found ${major})
      set(ARCPROF_LLVM_CONFIG_${major} "${program}" CACHE FILEPATH "llvm-config ${major}" FORCE)
    endif()
  endforeach()
  set(found "${found}" PARENT_SCOPE)
endfunction()

# Distributions write llvm-config-19, llvm-config19 or llvm-config-19-64.
function(arcprof_search_for_llvm)
  foreach(folder IN LISTS ARGN)
    file(GLOB programs "${folder}/llvm-config" "${folder}/llvm-config-[0-9]*"
                       "${folder}/llvm-config[0-9]*")
    arcprof_try_llvm_configs(${programs})
  endforeach()
  set(found "${found}" PARENT_SCOPE)
endfunction()

# LLVM_DIR is usually PREFIX/lib/cmake/llvm.
function(arcprof_find_llvm_from_dir)
  file(REAL_PATH "${LLVM_DIR}" folder)
  foreach(level RANGE 3)
    if(NOT found AND EXISTS "${LLVM_DIR}" AND EXISTS "${folder}/bin/llvm-config")
      arcprof_try_llvm_configs("${folder}/bin/llvm-config")
      break()
    endif()
    cmake_path(GET folder PARENT_PATH folder)
  endforeach()
  if(NOT found)
    message(FATAL_ERROR "LLVM_DIR is ${LLVM_DIR}, which is in no installation of LLVM "
                        "${oldest_llvm} or later that has bin/llvm-config and headers.")
  endif()
  set(found "${found}" PARENT_SCOPE)
endfunction()

# What an earlier run found comes first, as the build may configure again under another PATH.
function(arcprof_find_earlier_llvm)
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names INCLUDE REGEX "^ARCPROF_LLVM_CONFIG_")
  foreach(name IN LISTS names)
    arcprof_try_llvm_configs("${${name}}")
  endforeach()
  set(found "${found}" PARENT_SCOPE)
endfunction()

function(arcprof_find_llvm_of_system)
  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST path)
  file(GLOB homes /usr/lib/llvm*/bin /usr/lib64/llvm*/bin /usr/lib/llvm/*/bin)
  arcprof_search_for_llvm(${ARCPROF_LLVM_HINTS} ${CMAKE_PROGRAM_PATH} ${path} ${homes})
  set(found "${found}" PARENT_SCOPE)
endfunction()

# A conda environment also holds the other libraries. The cache keeps it once it is left.
if(DEFINED ENV{CONDA_PREFIX} AND EXISTS "$ENV{CONDA_PREFIX}/include/llvm")
  set(ARCPROF_CONDA_PREFIX "$ENV{CONDA_PREFIX}" CACHE PATH "A conda environment that has LLVM")
endif()
list(APPEND CMAKE_PREFIX_PATH ${ARCPROF_CONDA_PREFIX})
if(NOT LLVM_DIR AND NOT "$ENV{LLVM_DIR}" STREQUAL "")
  set(LLVM_DIR "$ENV{LLVM_DIR}" CACHE PATH "The lib/cmake/llvm of the LLVM to build against")
endif()

set(found "")
if(LLVM_DIR)
  arcprof_find_llvm_from_dir()
else()
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST folders)
  list(PREPEND folders ${CMAKE_PREFIX_PATH})
  list(TRANSFORM folders APPEND /bin)
  arcprof_search_for_llvm(${folders})
endif()
# An LLVM that the user has named goes with their libraries and compiler, which others may not.
set(named ${found})
set(lacking ${ARCPROF_LLVM_VERSIONS} ${ARCPROF_PASS_VERSIONS})
list(REMOVE_ITEM lacking ${named} none)
if(NOT named OR lacking)
  arcprof_find_earlier_llvm()
  arcprof_find_llvm_of_system()
endif()

set(ARCPROF_LLVM_FOUND "")
list(SORT found COMPARE NATURAL)
foreach(major IN LISTS found)
  if(NOT ARCPROF_LLVM_VERSIONS OR major IN_LIST ARCPROF_LLVM_VERSIONS)
    list(APPEND ARCPROF_LLVM_FOUND ${major})
  endif()
endforeach()
foreach(major IN LISTS ARCPROF_LLVM_VERSIONS)
  if(ARCPROF_LLVM_FOUND AND NOT major IN_LIST found)
    message(WARNING "There will be no pass for clang ${major}: its LLVM's headers were not found.")
  endif()
endforeach()
if(NOT ARCPROF_LLVM_FOUND)
  set(wanted "${oldest_llvm} or later")
  if(ARCPROF_LLVM_VERSIONS)
    list(JOIN ARCPROF_LLVM_VERSIONS " or " wanted)
  endif()
  message(FATAL_ERROR
    "Found no llvm-config with headers for LLVM ${wanted}. Install those of your clang (llvm-N-dev "
    "on Debian, llvm-devel on Fedora, llvmdev on conda-forge), or name them with -DLLVM_DIR.")
endif()

# Later choices win.
list(GET ARCPROF_LLVM_FOUND 0 ARCPROF_LLVM_FOR_TOOL)
foreach(major IN LISTS ARCPROF_LLVM_FOUND)
  if(major LESS_EQUAL newest_known_llvm)
    set(ARCPROF_LLVM_FOR_TOOL ${major})
  else()
    message(WARNING "LLVM ${major} is newer than any that arcprof knows, and is tried all the same. "
                    "If the build fails, name the others in -DARCPROF_LLVM_VERSIONS.")
  endif()
endforeach()
if(usual_llvm IN_LIST named OR NOT named)
  set(named ${usual_llvm})
endif()
foreach(major IN LISTS named)
  if(major IN_LIST ARCPROF_LLVM_FOUND)
    set(ARCPROF_LLVM_FOR_TOOL ${major})
  endif()
endforeach()
message(STATUS "Building the pass for LLVM ${ARCPROF_LLVM_FOUND}")
