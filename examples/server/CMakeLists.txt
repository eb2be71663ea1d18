# The server of docs/servers.md.
cmake_minimum_required(VERSION 3.20)
project(Server LANGUAGES C)
find_package(Arcprof REQUIRED)
find_package(Threads REQUIRED)

add_executable(server server.c)
target_link_libraries(server PRIVATE Arcprof::api Threads::Threads ${CMAKE_DL_LIBS})
add_library(primes MODULE primes.c)
add_library(collatz MODULE collatz.c)
arcprof_instrument(server primes collatz)

add_executable(load load.c)
target_link_libraries(load PRIVATE Threads::Threads)
