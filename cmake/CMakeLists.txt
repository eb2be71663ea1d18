# The package that find_package(Arcprof) loads, laid out alike in the build tree and an install.
include(CMakePackageConfigHelpers)

set(package_dir "${ARCPROF_LIB_DIR}/cmake/Arcprof")
foreach(name ArcprofConfig ArcprofInstrument ArcprofStamp)
  configure_file(${name}.cmake "${package_dir}/${name}.cmake" COPYONLY)
endforeach()
write_basic_package_version_file("${package_dir}/ArcprofConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${package_dir}" DESTINATION lib/cmake)

set(header include/arcprof/arcprof.h)
configure_file("${PROJECT_SOURCE_DIR}/${header}" "${PROJECT_BINARY_DIR}/${header}" COPYONLY)
install(FILES "${PROJECT_SOURCE_DIR}/${header}" DESTINATION include/arcprof)
