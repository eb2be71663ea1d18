// Reads a running process again and again.
#pragma once

#include <filesystem>
#include <memory>

#include "tools/profile/load.h"
#include "tools/profile/moment.h"

namespace arcprof::profile {

struct Workbench;

class Watch {
 public:
  // Throws Error, and so does next().
  Watch(std::filesystem::path live_profile, const LoadOptions& options);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // What has happened since the last call, or since the watch began; null once the process has
  // ended. Functions and objects keep their ids.
  const Profile* next();

 private:
  std::filesystem::path file_;
  Profile profile_;
  std::unique_ptr<Workbench> workbench_;
  Moment::Baseline baseline_;
};

}  // namespace arcprof::profile
