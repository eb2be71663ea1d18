#pragma once

#include <cstdint>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

// When each process started, in nanoseconds after the first. On one host that is exact; between
// hosts it is as good as their wall clocks.
std::vector<std::uint64_t> process_starts(const std::vector<profile::Process>& processes);

}  // namespace arcprof::analysis
