// Steers a running process through its profile, without its taking part.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "arcprof/internal/baseline.h"

namespace arcprof::profile {

struct Steered {
  std::uint32_t pid = 0;
  bool changed = false;  // it was not in that state already
  bool paused = false;
};

// Throws Error.
Steered steer(const std::filesystem::path& live_profile, format::Change change);

// Adds to the names that ARCPROF_TIME has given it. Returns its pid. Throws Error.
std::uint32_t add_timed_names(const std::filesystem::path& live_profile,
                              std::set<std::string> names);

}  // namespace arcprof::profile
