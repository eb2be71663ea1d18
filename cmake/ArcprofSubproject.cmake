# arcprof inside another project, through add_subdirectory or FetchContent.
#
# It gets a build of its own, which runs only when something needs it. The parent's compiler, flags
# and sanitizers would not suit a compiler plugin or the runtime, and arcprof's targets, packages
# and install rules have no place in the parent.
include("${CMAKE_CURRENT_LIST_DIR}/ArcprofPackage.cmake")
_arcprof_declare("${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/include" GLOBAL)

set(ARCPROF_BUILD_OPTIONS "" CACHE STRING "Options for configuring arcprof's own build, as a list")

# The LLVM of the parent's clang lies beside it, and need not be on PATH.
set(_arcprof_compiler_folders "")
foreach(_arcprof_compiler IN LISTS CMAKE_C_COMPILER CMAKE_CXX_COMPILER)
  get_filename_component(_arcprof_compiler "${_arcprof_compiler}" REALPATH)
  get_filename_component(_arcprof_compiler "${_arcprof_compiler}" DIRECTORY)
  list(APPEND _arcprof_compiler_folders "${_arcprof_compiler}")
endforeach()

set(settings "${CMAKE_CURRENT_BINARY_DIR}/settings.cmake")
file(GENERATE OUTPUT "${settings}" CONTENT "
set(SOURCE [==[${CMAKE_CURRENT_SOURCE_DIR}]==])
set(OUTPUT [==[${CMAKE_CURRENT_BINARY_DIR}]==])
set(PASSES [==[$<TARGET_PROPERTY:arcprof_parts,_arcprof_passes>]==])
set(NEEDS_ASSEMBLER [==[$<TARGET_PROPERTY:arcprof_parts,_arcprof_needs_assembler>]==])
set(LLVM_HINTS [==[${_arcprof_compiler_folders}]==])
set(OPTIONS [==[${ARCPROF_BUILD_OPTIONS}]==])
")
set(build "${CMAKE_COMMAND}" "-DSETTINGS=${settings}")
set(script -P "${CMAKE_CURRENT_LIST_DIR}/ArcprofBuild.cmake")

add_custom_target(arcprof_parts COMMAND ${build} -DWANTED=parts ${script}
                  COMMENT "Building what arcprof adds to a program" USES_TERMINAL VERBATIM)
add_custom_target(arcprof COMMAND ${build} -DWANTED=tool ${script}
                  COMMENT "Building the arcprof tool" USES_TERMINAL VERBATIM)
add_dependencies(Arcprof::arcprof arcprof)
add_custom_target(arcprof_export COMMAND ${build} -DWANTED=export ${script}
                  BYPRODUCTS "${CMAKE_CURRENT_BINARY_DIR}/lib/libarcprof-export.so"
                  COMMENT "Building arcprof's export library" USES_TERMINAL VERBATIM)
add_dependencies(Arcprof::export arcprof_export)
