// Reads a running process again and again.
#pragma once

#include <filesystem>

#include "tools/profile/file/snapshot.h"
#include "tools/profile/load/loader.h"

namespace arcprof::profile {

class Watch {
 public:
  // Throws Error, and so does next().
  Watch(std::filesystem::path live_profile, const LoadOptions& options);

  // What has happened since the last call, or since the watch began; null once the process has
  // ended. Functions and objects keep their ids.
  Profile* next();

 private:
  std::filesystem::path file_;
  Loader loader_;
  Snapshot::Baseline baseline_;
};

}  // namespace arcprof::profile
