# The runtime's lower folders, linked as they are built for users. They keep global state and use no
# sanitizer, so they get an executable of their own.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS *_test.cpp)
add_executable(arcprof_runtime_tests main.cpp ${suites}
                                     "${PROJECT_SOURCE_DIR}/runtime/heap/block_table.cpp")
target_compile_definitions(arcprof_runtime_tests PRIVATE BOOST_TEST_DYN_LINK)
target_link_libraries(arcprof_runtime_tests PRIVATE arcprof_common Boost::unit_test_framework
  arcprof_runtime_base arcprof_runtime_storage arcprof_runtime_modules arcprof_runtime_tree)
set_target_properties(arcprof_runtime_tests PROPERTIES
  UNITY_BUILD ${ARCPROF_UNITY} UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_test(NAME unit.runtime COMMAND arcprof_runtime_tests)
