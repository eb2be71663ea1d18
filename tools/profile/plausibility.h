// A live file can have no checksum, so its figures are held against the length of the run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tools/profile/profile.h"

namespace arcprof::profile {

// Checks the processes of one profile, each after it was added.
class Plausibility {
 public:
  // Sets to zero each new figure that the last process cannot have produced, and returns how many.
  std::size_t clear_impossible(Profile& profile, bool forked);

 private:
  // How much has been checked.
  std::size_t threads_ = 0;
  std::size_t contexts_ = 0;
  std::size_t edges_ = 0;
  std::size_t samples_ = 0;
  std::uint64_t calls_ = 0;
};

}  // namespace arcprof::profile
