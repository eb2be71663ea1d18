// The instrumented functions that never ran. The profile knows only those that did, so the others
// come from the binaries.
#pragma once

#include <string>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

struct Unused {
  // By object, file and line. `inlined` says that its code may have run inside other functions.
  std::vector<profile::Function> functions;
  std::size_t instrumented = 0;     // those and the others, in the objects that could be read
  std::vector<std::string> gaps{};  // a sentence for each object that could not
};

// Throws Error if no object can be read.
Unused find_unused(const profile::Profile& profile);

}  // namespace arcprof::analysis
