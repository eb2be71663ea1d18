// The judgements of a call tree that depend on all of its processes, and so cannot be merged.
#pragma once

#include <cstdint>

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

// How long one of the node's untimed calls may have lasted; 0 if it has none.
float longest_untimed_ns(const Node& node, double total_ns);

// A function's slowest timed call is its slowest call only if no untimed one can have been longer.
// Otherwise it is marked as a lower bound, or dropped if it is too short to be of interest.
void mark_doubtful_slowest_calls(CallTree& tree);

std::uint64_t count_samples(const profile::Profile& profile);

// Adds a warning if the times rest on too few samples.
void warn_of_few_samples(profile::Profile& profile, std::uint64_t samples, const CallTree& tree);

}  // namespace arcprof::analysis
