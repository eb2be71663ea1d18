#pragma once

#include <cstdint>

namespace arcprof::runtime {

// Replaces a regular file only once the new one is whole. Raises no signal. Returns 0 or -errno.
int save_file(const char* path, const char* bytes, std::uint64_t size);

}  // namespace arcprof::runtime
