find_package(Boost REQUIRED COMPONENTS unit_test_framework)
find_package(ZLIB REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS names/*.cpp profile/*.cpp analysis/*.cpp formats/*.cpp)
add_executable(arcprof_unit_tests main.cpp ${suites})
target_compile_definitions(arcprof_unit_tests PRIVATE BOOST_TEST_DYN_LINK
                           ARCPROF_SAMPLES="${PROJECT_SOURCE_DIR}/tests/samples")
target_link_libraries(arcprof_unit_tests
                      PRIVATE arcprof_fuzz_target Boost::unit_test_framework ZLIB::ZLIB)
set_target_properties(arcprof_unit_tests PROPERTIES UNITY_BUILD ${ARCPROF_UNITY} UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_test(NAME unit COMMAND arcprof_unit_tests)

add_subdirectory(runtime)
