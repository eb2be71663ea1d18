// The locks of all processes, summed by name. They have no paths, so no filter applies to them.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

struct LockSummary {
  profile::LockName name;
  double instances = 0;
  profile::LockFigures figures{};  // of all its users
  // Those with the most blame first, and then those that have waited longest.
  std::vector<std::pair<profile::LockUser, profile::LockFigures>> users{};
};

// Those that were waited for longest first, and then those that were held longest.
std::vector<LockSummary> summarize_locks(const profile::Profile& profile);

// "mutex", "rwlock" or "condition".
const char* word_for(profile::LockKind kind);

}  // namespace arcprof::analysis
