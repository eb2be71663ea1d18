#pragma once

#include <string>

#include "tools/profile/load/resolver.h"

namespace arcprof::profile {

class Snapshot;

// Adds one file's process to the profile. What is damaged is left out, and the result
// is a warning about that, or empty. Throws Error, having added nothing, if not even the header can
// be used.

std::string read_process(const Snapshot& snapshot, LoadContext& load);

}  // namespace arcprof::profile
