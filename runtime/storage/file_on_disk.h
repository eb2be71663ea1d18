// The profile as the file system sees it: its folder, its name and its length. A function that
// fails returns -errno.
#pragma once

#include <sys/stat.h>

#include <cstdint>

#include "arcprof/internal/format.h"

namespace arcprof::runtime {

// Call once: the program may change folder.
void choose_folder();

// Returns a descriptor.
long create_file(const char* program, const format::Header& header);

// Never shortens it, since the tool may have added a window at its end.
long lengthen_file(std::uint64_t length);

bool is_profile_file(const struct stat& status);
const char* folder_path();
const char* file_path();

}  // namespace arcprof::runtime
