// Starts, stops or resets a running process, which takes no part in it.
#pragma once

#include <filesystem>

#include "arcprof/internal/baseline.h"

namespace arcprof::profile {

struct Steered {
  std::uint32_t pid = 0;
  bool changed = false;  // it was not in that state already
  bool paused = false;
};

// Throws Error.
Steered steer(const std::filesystem::path& live_profile, format::Change change);

}  // namespace arcprof::profile
