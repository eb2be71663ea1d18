option(ARCPROF_FUZZ "Build the reader's fuzzer; needs clang and ARCPROF_SANITIZE" OFF)

# The unit tests link this too, so every build compiles and runs it.
add_library(arcprof_fuzz_target OBJECT pipeline.cpp)
target_link_libraries(arcprof_fuzz_target PUBLIC arcprof_formats)

if(ARCPROF_FUZZ)
  if(NOT ARCPROF_SANITIZE OR NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    message(FATAL_ERROR "ARCPROF_FUZZ needs -DCMAKE_CXX_COMPILER=clang++-19 -DARCPROF_SANITIZE=ON")
  endif()
  target_compile_options(arcprof_tool_options INTERFACE -fsanitize=fuzzer-no-link)
  add_executable(arcprof_fuzz mutator.cpp)
  target_link_libraries(arcprof_fuzz PRIVATE arcprof_fuzz_target)
  target_link_options(arcprof_fuzz PRIVATE -fsanitize=fuzzer)
endif()
