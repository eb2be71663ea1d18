// A live file can have no checksum, so its figures are held against the length of the run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tools/profile/model/mark.h"

namespace arcprof::profile {

// Checks the processes of one profile, each after it was added.
class Validator {
 public:
  // Sets to zero each new figure that the last process cannot have produced, and returns how many.
  std::size_t clear_impossible(Profile& profile, const Mark& mark, bool forked);

 private:
  std::uint64_t calls_ = 0;
};

}  // namespace arcprof::profile
