// Gives each name of a region a descriptor, as the pass does each function.
#pragma once

#include <cstdint>

#include "arcprof/internal/abi.h"

namespace arcprof::runtime {

// A new name belongs to the object that holds `code`. Null if there is no room.
abi::Descriptor* describe_region(const char* text, std::uint64_t code);

}  // namespace arcprof::runtime
