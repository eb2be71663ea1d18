# Finds elfutils' libdw and libelf, which have no CMake package, as the target Libdw::Libdw.
find_path(Libdw_INCLUDE_DIR elfutils/libdwfl.h)
find_library(Libdw_LIBRARY dw)
find_library(Libdw_ELF_LIBRARY elf)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Libdw
  REQUIRED_VARS Libdw_LIBRARY Libdw_ELF_LIBRARY Libdw_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Install libdw-dev (Debian), elfutils-devel (Fedora) or elfutils (conda).")

if(Libdw_FOUND AND NOT TARGET Libdw::Libdw)
  add_library(Libdw::Libdw INTERFACE IMPORTED)
  target_include_directories(Libdw::Libdw INTERFACE "${Libdw_INCLUDE_DIR}")
  target_link_libraries(Libdw::Libdw INTERFACE "${Libdw_LIBRARY}" "${Libdw_ELF_LIBRARY}")
endif()
