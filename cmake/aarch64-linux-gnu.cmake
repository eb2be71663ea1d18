# A toolchain file, for building the aarch64 runtime on another machine: see docs/aarch64.md.
# It takes GCC's cross compiler if there is one, and otherwise clang. Name another with
# CMAKE_C_COMPILER and CMAKE_CXX_COMPILER.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)

if(NOT CMAKE_CXX_COMPILER)
  find_program(CMAKE_CXX_COMPILER REQUIRED
               NAMES aarch64-linux-gnu-g++ clang++-19 clang++-22 clang++-14 clang++)
endif()
if(NOT CMAKE_C_COMPILER)
  string(REGEX REPLACE "g\\+\\+([-0-9]*)$" "gcc\\1" CMAKE_C_COMPILER "${CMAKE_CXX_COMPILER}")
  string(REGEX REPLACE "clangcc([-0-9]*)$" "clang\\1" CMAKE_C_COMPILER "${CMAKE_C_COMPILER}")
endif()
foreach(language C CXX ASM)
  set(CMAKE_${language}_COMPILER_TARGET aarch64-linux-gnu)
endforeach()
