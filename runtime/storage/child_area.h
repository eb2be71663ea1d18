// Room in a process's own file for the profiles of children that cannot make a file: those that it
// forks after a chroot, or as a user who may not write to the folder. The area is set aside just
// before the process gives up that access, and children inherit a mapping of it. So no descriptor
// stays open, which would be a way out of the chroot.
//
// A child takes parts of the area as it grows, and maps them side by side. To the rest of the
// runtime they look like a file of its own. arcprof/internal/child_area.h shows the layout.
#pragma once

#include <cstdint>

#include "arcprof/internal/format.h"

namespace arcprof::runtime {

// Adds the area at `offset` in the file whose header is `owner`. It is a hole until a child uses
// it. Does nothing if this process has inherited an area, or if the file cannot be that long.
void make_child_area(format::Header& owner, std::uint64_t offset, std::uint64_t most_size);

bool has_child_area();

// Maps `size` more bytes of this process's profile at `address`. Returns 0 or -errno.
long take_child_part(std::uint64_t address, std::uint64_t size, bool is_first);

}  // namespace arcprof::runtime
