function(arcprof_add_plugin target name)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE arcprof_common ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${ARCPROF_LIB_DIR}/arcprof"
    CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
  install(TARGETS ${target} LIBRARY DESTINATION lib/arcprof)
endfunction()

arcprof_add_plugin(arcprof_pass pass shim.cpp)
list(JOIN ARCPROF_LLVM_FOUND " and " versions)
target_compile_definitions(arcprof_pass PRIVATE ARCPROF_LLVM_VERSIONS="${versions}")

foreach(major IN LISTS ARCPROF_LLVM_FOUND)
  set(target arcprof_pass_${major})
  arcprof_add_plugin(${target} pass-${major}
    descriptors.cpp hooks_x86_64.cpp instrument.cpp library_calls.cpp module_link.cpp opt_out.cpp
    plugin.cpp selection.cpp source_search.cpp tail_calls.cpp unwinding.cpp)
  arcprof_llvm_config(${major} headers --includedir)
  target_include_directories(${target} SYSTEM PRIVATE ${headers})
  # No LLVM library is linked: the symbols come from the compiler that loads the plugin.
  target_compile_options(${target} PRIVATE -fno-rtti -fno-exceptions)
  target_compile_definitions(${target} PRIVATE ARCPROF_VERSION="${PROJECT_VERSION}")
  add_dependencies(arcprof_pass ${target})
endforeach()
