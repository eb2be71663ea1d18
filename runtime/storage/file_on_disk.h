// The profile as the file system sees it: its folder, its name and its length. A function that
// fails returns -errno.
#pragma once

#include <sys/stat.h>

#include <cstdint>

#include "arcprof/internal/format.h"

namespace arcprof::runtime {

// Call once: the program may change folder.
void choose_folder();

// Whether the folder's path still leads to where the first profile was made.
bool is_folder_in_reach();

// These two return a descriptor. Nothing is ever created inside a root that the program has moved
// to.
long create_file(const char* program, const format::Header& header);
long reopen_file();

// Never shortens it, since the tool may have added a window at its end.
long lengthen_file(std::uint64_t length);

// On a full disk, our own first write to a mapped page would raise SIGBUS. This has the kernel
// write first, which only returns an error. Returns the number of bytes that are safe to write.
std::uint64_t back_with_blocks(std::uint64_t address, std::uint64_t size);

// Replaces a part of the mapping by read-only zeros, since a forked child's hooks still read there.
void cover_with_zeros(std::uint64_t address, std::uint64_t size);

bool is_profile_file(const struct stat& status);
const char* folder_path();
const char* file_path();

}  // namespace arcprof::runtime
