// What samples cannot tell of a run under `arcprof record`, made visible.
#pragma once

#include "tools/profile/model/interner.h"

namespace arcprof::profile {

// In the profile's last process, whose samples start at `first_sample`: gives running time that no
// sample stands for to a placeholder, or else the few that there are would be stretched over it.
void add_unsampled_time(Interner& interner, std::size_t first_sample);

void warn_of_incomplete_stacks(Profile& profile);

// The CPU time of each process that has its own threads, which those of a merged file have not.
std::vector<double> cpu_times(const Profile& profile);

// Needs all processes of each run, and the CPU time of each.
void warn_of_unrecorded_children(Profile& profile, const std::vector<double>& used_ns);

}  // namespace arcprof::profile
