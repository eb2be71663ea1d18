function(arcprof_add_plugin target name)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE arcprof_common ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}/arcprof"
    CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
  install(TARGETS ${target} LIBRARY DESTINATION lib/arcprof)
endfunction()

arcprof_add_plugin(arcprof_pass pass shim/compiler_plugin.cpp shim/linker_plugin.cpp shim/load.cpp)
set_target_properties(arcprof_pass PROPERTIES UNITY_BUILD ${ARCPROF_UNITY})
list(JOIN ARCPROF_LLVM_FOUND " or " versions)
target_compile_definitions(arcprof_pass PRIVATE ARCPROF_LLVM_VERSIONS="${versions}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp arcs/*.cpp settings/*.cpp work/*.cpp)
foreach(major IN LISTS ARCPROF_LLVM_FOUND)
  set(target arcprof_pass_${major})
  arcprof_add_plugin(${target} pass-${major} ${sources})
  target_link_libraries(${target} PRIVATE arcprof_names)
  # Reading LLVM's headers takes most of the time, so it is done once.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ARCPROF_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  arcprof_llvm_config(${major} headers --includedir)
  target_include_directories(${target} SYSTEM PRIVATE ${headers})
  # No LLVM library is linked: the symbols come from the compiler that loads the plugin.
  # Some calls that the newest LLVM deprecates are the only ones that the oldest has.
  target_compile_options(${target} PRIVATE -fno-rtti -fno-exceptions -Wno-deprecated-declarations)
  target_compile_definitions(${target} PRIVATE ARCPROF_VERSION="${PROJECT_VERSION}")
  add_dependencies(arcprof_pass ${target})
endforeach()

# The stand-in for GCC's assembler has a folder to itself, since -B offers GCC all that is in it.
add_executable(arcprof_assembler assembler/hook_calls.cpp assembler/main.cpp
               settings/command_line.cpp settings/filter.cpp settings/patterns.cpp settings/regex_signs.cpp)
target_link_libraries(arcprof_assembler PRIVATE arcprof_common arcprof_names arcprof_llvm)
target_compile_options(arcprof_assembler PRIVATE -fno-rtti -Wno-deprecated-declarations)
target_link_options(arcprof_assembler PRIVATE LINKER:--as-needed)
set_target_properties(arcprof_assembler PROPERTIES
  OUTPUT_NAME as RUNTIME_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}/arcprof/gcc" CXX_STANDARD 17
  UNITY_BUILD ${ARCPROF_UNITY} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS arcprof_assembler RUNTIME DESTINATION lib/arcprof/gcc)
