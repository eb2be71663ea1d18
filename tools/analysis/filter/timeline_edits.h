// What each filter does to Profile::timeline. A call that stays keeps its true start and end.
#pragma once

#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

void keep_timeline_threads(profile::Profile& profile, const std::vector<bool>& threads);

// Keeps the calls of these functions, all below them, and those that enclose one.
void keep_timeline_stacks_through(profile::Profile& profile, const std::vector<bool>& functions);

// Drops the calls of these functions. Their callees get the nearest caller that stays.
void hide_timeline_functions(profile::Profile& profile, const std::vector<bool>& functions);

// For each call of the timeline, the index of the innermost that encloses it, or kNone.
std::vector<profile::Id> enclosing_calls(const profile::Profile& profile);

}  // namespace arcprof::analysis
