# A project of its own, as a user's would be. docs/cmake.md says how to build it with profiling.
cmake_minimum_required(VERSION 3.20)
project(Anagrams LANGUAGES C)

add_library(words SHARED words.c)
add_executable(anagrams anagrams.c)
target_link_libraries(anagrams PRIVATE words)

find_package(Arcprof REQUIRED)
arcprof_instrument(anagrams words)
