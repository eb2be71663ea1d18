// Time and calls by thread.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

struct ThreadSummary {
  Id thread = kNone;
  std::optional<std::uint64_t> calls;  // none if it was only sampled
  double running_ns = 0;
  double wait_ns = 0;
  Id hottest = kNone;  // the vertex with the most running time of its own in this thread
};

// The threads that have a node, in the profile's order.
std::vector<ThreadSummary> summarize_threads(const CallTree& tree, const CallGraph& graph);

}  // namespace arcprof::analysis
