// Writes a snapshot of the profile to the file that the program has named.
#pragma once

#include "arcprof/internal/snapshot.h"

namespace arcprof::runtime {

// Replaces a regular file only once the new one is whole. Raises no signal. Returns 0 or -errno.
int save_file(const char* path, const format::FileView& bytes);

}  // namespace arcprof::runtime
