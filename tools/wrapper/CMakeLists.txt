# arcprof-cc, arcprof-c++, and the launcher through which the CMake package links.
add_library(arcprof_wrapper STATIC
  compiler.cpp digest.cpp flags.cpp invocation.cpp link_step.cpp probe.cpp process.cpp wrap.cpp)
target_link_libraries(arcprof_wrapper PUBLIC arcprof_common)
target_compile_options(arcprof_wrapper PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

function(arcprof_add_wrapper target role folder name)
  add_executable(${target} main.cpp)
  target_compile_definitions(${target} PRIVATE ARCPROF_ROLE=${role})
  target_link_libraries(${target} PRIVATE arcprof_wrapper)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${ARCPROF_OUTPUT_DIR}/${folder}")
  install(TARGETS ${target} RUNTIME DESTINATION ${folder})
endfunction()

arcprof_add_wrapper(arcprof_cc kCCompiler bin arcprof-cc)
arcprof_add_wrapper(arcprof_cxx kCxxCompiler bin arcprof-c++)
arcprof_add_wrapper(arcprof_launcher kLinkLauncher lib/arcprof link)

# The wrappers' include folder holds nothing else, so that a build finds no other header through it.
set(headers "${ARCPROF_LIB_DIR}/arcprof/include")
configure_file(ccache.h.in "${headers}/arcprof-ccache.h" COPYONLY)
file(CREATE_LINK ../../../include/arcprof "${headers}/arcprof" SYMBOLIC)
install(DIRECTORY "${headers}" DESTINATION lib/arcprof)
