#pragma once

#include <cstdint>

namespace arcprof::preload {

// The ways in which the program allocates past the wrappers, as flags of format::Heap.
std::uint32_t find_unseen_allocators();

}  // namespace arcprof::preload
