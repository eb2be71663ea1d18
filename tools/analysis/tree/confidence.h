// The judgements of a call tree that depend on all of its processes, and so cannot be merged.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

// How long one of the node's untimed calls may have lasted; 0 if it has none.
double longest_untimed_ns(const Node& node);

// The largest of those for each function.
std::vector<double> longest_untimed_ns(const CallTree& tree, std::size_t function_count);

// A function's slowest timed call is its slowest call only if no untimed one can have been longer.
void drop_doubtful_slowest_calls(CallTree& tree, const std::vector<double>& untimed_ns);

std::uint64_t count_samples(const profile::Profile& profile);

// Adds a warning if the times rest on too few samples.
void doubt_samples(const profile::Profile& profile, std::uint64_t samples, CallTree& tree);

}  // namespace arcprof::analysis
