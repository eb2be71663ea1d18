#pragma once

#include "tools/profile/model/mark.h"

namespace arcprof::profile {

// Drops those of the process's threads and contexts in which nothing happened during its window.
void prune_idle(Profile& profile, const Mark& mark);

}  // namespace arcprof::profile
