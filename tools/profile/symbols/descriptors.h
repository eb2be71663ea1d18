// The instrumented functions of a binary, whether they ran or not.
#pragma once

#include <filesystem>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

// Each has its symbol, file and line. `inlined` says that it may also have copies inside others.
// Empty if the plugin has left no list there, or the binary has lost its section headers.
std::vector<Function> read_descriptors(const std::filesystem::path& binary);

}  // namespace arcprof::profile
