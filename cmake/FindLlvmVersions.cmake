# Finds each supported LLVM by its llvm-config; find_package(LLVM) can load only one version.
# Sets ARCPROF_LLVM_FOUND to the major versions, oldest first, and ARCPROF_LLVM_CONFIG_<major>.
set(ARCPROF_LLVM_VERSIONS 14 19 22 CACHE STRING "LLVM major versions to build the pass for")

function(arcprof_llvm_config major result)
  execute_process(COMMAND "${ARCPROF_LLVM_CONFIG_${major}}" ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

set(ARCPROF_LLVM_FOUND "")
foreach(major IN LISTS ARCPROF_LLVM_VERSIONS)
  find_program(ARCPROF_LLVM_CONFIG_${major} llvm-config-${major})
  if(ARCPROF_LLVM_CONFIG_${major})
    arcprof_llvm_config(${major} headers --includedir)
    if(EXISTS "${headers}/llvm/IR/Module.h")
      list(APPEND ARCPROF_LLVM_FOUND ${major})
    endif()
  endif()
endforeach()

if(NOT ARCPROF_LLVM_FOUND)
  message(FATAL_ERROR "No headers found for LLVM ${ARCPROF_LLVM_VERSIONS}. "
                      "Run scripts/setup, or install llvm-19-dev.")
endif()
message(STATUS "Building the pass for LLVM ${ARCPROF_LLVM_FOUND}")
