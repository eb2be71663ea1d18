# What other builds find arcprof by, laid out alike in the build tree and an install.
include(CMakePackageConfigHelpers)

set(package_dir "${ARCPROF_LIB_DIR}/cmake/Arcprof")
foreach(name Compile Config Instrument Link Package RegressionTest Stamp Targets)
  configure_file(Arcprof${name}.cmake "${package_dir}/Arcprof${name}.cmake" COPYONLY)
endforeach()
configure_file(regression-test.sh "${package_dir}/regression-test.sh" COPYONLY)
write_basic_package_version_file("${package_dir}/ArcprofConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${package_dir}" DESTINATION lib/cmake)

set(pc_file "${ARCPROF_LIB_DIR}/pkgconfig/arcprof.pc")
list(TRANSFORM ARCPROF_LLVM_FOUND PREPEND arcprof_pass_ OUTPUT_VARIABLE passes)
add_custom_command(OUTPUT "${pc_file}"
  COMMAND "${CMAKE_COMMAND}" "-DPLUGINS=${ARCPROF_LIB_DIR}/arcprof" "-DOUTPUT=${pc_file}"
          "-DDESCRIPTION=${PROJECT_DESCRIPTION}" "-DVERSION=${PROJECT_VERSION}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/WritePkgConfig.cmake"
  DEPENDS arcprof_pass ${passes} arcprof.pc.in WritePkgConfig.cmake VERBATIM)
add_custom_target(arcprof_pkg_config ALL DEPENDS "${pc_file}")
configure_file(arcprof-export.pc.in "${ARCPROF_LIB_DIR}/pkgconfig/arcprof-export.pc" @ONLY)
install(DIRECTORY "${ARCPROF_LIB_DIR}/pkgconfig" DESTINATION lib)

foreach(header include/arcprof/arcprof.h include/arcprof/export.h)
  configure_file("${PROJECT_SOURCE_DIR}/${header}" "${ARCPROF_OUTPUT_DIR}/${header}" COPYONLY)
  install(FILES "${PROJECT_SOURCE_DIR}/${header}" DESTINATION include/arcprof)
endforeach()

include(Packaging.cmake)
