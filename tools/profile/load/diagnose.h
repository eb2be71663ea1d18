#pragma once

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

// Adds a warning for each way in which a run fell short: its ending, lost calls, missing samples.
void diagnose(Profile& profile);

}  // namespace arcprof::profile
