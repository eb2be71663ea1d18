// What the program pays libraries for, such as allocating or copying, and which of its functions
// is the cause.
#pragma once

#include <string_view>
#include <vector>

#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

inline constexpr std::string_view kAllocator = "the allocator";

// The innermost of the program's functions that has most of some cost below itself. Where only a
// function such as main has, it is the one that directly causes the largest part.
struct Cause {
  VertexId vertex = kNone;
  double value = 0;
};

struct LibraryCost {
  std::string_view kind;  // completes "42% is in ..."
  double value = 0;
  bool estimated = false;
  VertexId entry = kNone;  // the function of that kind through which most of it is reached
  Cause cause{};
};

// The kinds that have at least so much of the metric.
std::vector<LibraryCost> find_library_costs(const profile::Profile& profile, const Tree& tree,
                                            const CallGraph& graph, MetricId metric, double least);

// The cause of all of a metric.
Cause find_cause(const profile::Profile& profile, const Tree& tree, const CallGraph& graph,
                 MetricId metric);

// Whether it is a real function, and belongs to neither the C nor the C++ library.
bool is_programs_own(const profile::Profile& profile, const profile::Function& function);

}  // namespace arcprof::analysis
