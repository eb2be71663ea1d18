# One build serves the tool and the pass for every LLVM. The newest demangler knows the most symbols.
list(GET ARCPROF_LLVM_FOUND -1 newest)
arcprof_llvm_config(${newest} headers --includedir)

add_library(arcprof_names STATIC names.cpp parser.cpp tree.cpp)
target_include_directories(arcprof_names SYSTEM PRIVATE ${headers})
# In a namespace of its own, it cannot be confused with that of the LLVM that it is linked with.
target_compile_definitions(arcprof_names PRIVATE itanium_demangle=arcprof_demangle)
target_link_libraries(arcprof_names PRIVATE arcprof_common)
set_target_properties(arcprof_names PROPERTIES UNITY_BUILD ${ARCPROF_UNITY}
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
