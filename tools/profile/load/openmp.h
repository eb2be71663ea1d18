// OpenMP in stacks that are only sampled. A worker's stack shows the region's body, but not who
// opened it. The thread that did runs the same body, so its stacks tell.
#pragma once

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

bool is_in_openmp_library(const Profile& profile, FunctionId function);

// Gives the workers' samples, from `first_sample` on, the outer frames of those that ran the same
// body under its opener, in proportion to their time.
void put_workers_under_openers(Profile& profile, std::size_t first_sample);

}  // namespace arcprof::profile
