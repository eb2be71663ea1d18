# Builds the WANTED part of arcprof for a project that holds it. See ArcprofSubproject.cmake.
cmake_minimum_required(VERSION 3.20)
include("${SETTINGS}")

set(folder "${OUTPUT}/build")
file(LOCK "${folder}" DIRECTORY)

# These describe the parent's build.
foreach(name ASM ASMFLAGS CC CFLAGS CPPFLAGS CXX CXXFLAGS LDFLAGS MAKEFLAGS MAKELEVEL MFLAGS
             CMAKE_GENERATOR CMAKE_TOOLCHAIN_FILE)
  unset(ENV{${name}})
endforeach()
find_program(ninja ninja)
if(ninja)
  set(ENV{CMAKE_GENERATOR} Ninja)
endif()
if("$ENV{CMAKE_BUILD_PARALLEL_LEVEL}" STREQUAL "")
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  set(ENV{CMAKE_BUILD_PARALLEL_LEVEL} ${cores})
endif()

set(configured "${folder}/configured")
if("${SETTINGS}" IS_NEWER_THAN "${configured}")
  execute_process(COMMAND "${CMAKE_COMMAND}" -S "${SOURCE}" -B "${folder}" --log-level=WARNING
                          -DCMAKE_BUILD_TYPE=Release "-DARCPROF_OUTPUT_DIR=${OUTPUT}"
                          "-DARCPROF_PASS_VERSIONS=${PASSES}" "-DARCPROF_LLVM_HINTS=${LLVM_HINTS}"
                          ${OPTIONS}
                  COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH "${configured}")
endif()

if(WANTED STREQUAL "parts")
  set(targets arcprof_runtime arcprof_runtime_static arcprof_launcher)
  if(PASSES)
    list(APPEND targets arcprof_pass)
  endif()
  if(NEEDS_ASSEMBLER)
    list(APPEND targets arcprof_assembler)
  endif()
elseif(WANTED STREQUAL "export")
  set(targets arcprof_export)
else()
  set(targets arcprof arcprof_runtime arcprof_preload arcprof_heap arcprof_locks)
endif()
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${folder}" --target ${targets}
                COMMAND_ERROR_IS_FATAL ANY)
