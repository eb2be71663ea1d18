// Values and calls by executable and shared library.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

struct ObjectSummary : Sum {
  ObjectId object = kNone;  // kNone for time that belongs to no object
  std::uint32_t functions = 0;
  std::uint64_t calls_in = 0;  // those from other objects and from threads' roots
  // The instrumented function of another object that has most of the metric here.
  VertexId main_caller = kNone;
};

// The objects that hold a vertex, those with the most of the metric first.
std::vector<ObjectSummary> summarize_objects(const profile::Profile& profile, const Tree& tree,
                                             const CallGraph& graph, MetricId metric);

}  // namespace arcprof::analysis
