// Time and calls by executable and shared library.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

struct ObjectSummary {
  Id object = kNone;  // kNone for time that belongs to no object
  std::uint32_t functions = 0;
  std::optional<std::uint64_t> calls;  // none if all its functions were only sampled
  std::uint64_t calls_in = 0;          // those from other objects and from threads' roots
  double running_ns = 0;
  double wait_ns = 0;
  Id main_caller = kNone;  // the instrumented vertex of another object that spends most time here
};

// The objects that hold a vertex, the longest running first.
std::vector<ObjectSummary> summarize_objects(const profile::Profile& profile,
                                             const CallGraph& graph);

}  // namespace arcprof::analysis
