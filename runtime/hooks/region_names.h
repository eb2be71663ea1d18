// Gives each name of a region a descriptor, as the pass does for each function. From there on the
// tree can treat a region like a function.
#pragma once

#include <cstdint>

#include "arcprof/internal/abi.h"

namespace arcprof::runtime {

// A new name belongs to the object that holds `code`. Null if there is no room.
abi::Descriptor* describe_region(const char* text, std::uint64_t code);

}  // namespace arcprof::runtime
