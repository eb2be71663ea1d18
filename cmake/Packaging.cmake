# `cpack` in the build folder makes a Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME arcprof)
set(CPACK_PACKAGE_VENDOR arcprof)
if(NOT CPACK_PACKAGE_CONTACT)
  set(CPACK_PACKAGE_CONTACT "The arcprof project")
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler for C and C++, with exact call counts")
set(CPACK_PACKAGE_DESCRIPTION
"Add one compiler flag and run the program as usual, to get exact call counts
and trustworthy times across the executable and every shared library. Reports
are like gprof's, and there are exports for KCachegrind and other viewers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/CompressManual.cmake")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# The passes link no LLVM library: each takes its symbols from the clang that loads it.
set(compilers ${ARCPROF_LLVM_FOUND})
list(REVERSE compilers)
list(TRANSFORM compilers PREPEND clang-)
list(JOIN compilers " | " CPACK_DEBIAN_PACKAGE_DEPENDS)
# The README calls plain clang, which is of use only if it is one of those.
execute_process(COMMAND clang -dumpversion OUTPUT_VARIABLE version ERROR_QUIET)
if(version MATCHES "^([0-9]+)" AND CMAKE_MATCH_1 IN_LIST ARCPROF_LLVM_FOUND)
  string(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS "clang, ")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake, graphviz, kcachegrind, libc6-dbg, lld")

include(CPack)
