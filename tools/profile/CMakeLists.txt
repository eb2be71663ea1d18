list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
find_package(Libdw REQUIRED)

arcprof_add_layer(arcprof_profile model file symbols unwind load load/locks load/work)
# The macros of <elf.h> break the headers of LLVM 14 that read DWARF, so the two must not meet.
set_source_files_properties(symbols/binary.cpp symbols/elf_file.cpp symbols/symbols.cpp
                            PROPERTIES UNITY_GROUP elfutils)
target_link_libraries(arcprof_profile PUBLIC arcprof_support arcprof_names PRIVATE Libdw::Libdw)
target_link_options(arcprof_profile INTERFACE LINKER:--gc-sections)
