// Puts the slowest calls, which the runtime keeps apart from the ring, among a thread's calls.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

// The thread's calls are those from `first` on, and its ring reaches back to `ring_start_ns`. Adds
// the calls that began before that or were not timed, so that all still nest exactly.
void add_kept_calls(std::vector<TimedCall>& timeline, std::size_t first,
                    std::span<const TimedCall> slowest, std::uint64_t ring_start_ns);

}  // namespace arcprof::profile
