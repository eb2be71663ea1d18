// Finds the code that a call of a lock's function is to be shown under. That is the frame which
// spans the hold, and not a guard or a wrapper that it has called to take the lock.
#pragma once

#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

// In both functions, `frames` are outermost first, and end with the frame that has held the lock.

// For the holder's values in the tree. `context` was current when the lock was taken.
Counter counter_for_holder(const Profile& profile, ContextId context,
                           std::vector<SampledFrame> frames);

// For the table of locks. `at_release` is the last frame as it was then, if that is known.
CodePlace name_holder(const Profile& profile, const std::vector<SampledFrame>& frames,
                      SampledFrame at_release);

// The same for a wait on a condition variable, or a signal. Nothing but their names tells wrappers
// of those, such as CondVar::Wait.
CodePlace name_condition_user(const Profile& profile, const std::vector<SampledFrame>& frames);

}  // namespace arcprof::profile
