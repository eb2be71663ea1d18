// The call tree summed by function, over all threads and processes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/analysis/tree/call_tree.h"
#include "tools/analysis/tree/sums.h"

namespace arcprof::analysis {

using VertexId = profile::TypedId<struct VertexTag>;
using ArcId = profile::TypedId<struct ArcTag>;
using CycleId = profile::TypedId<struct CycleTag>;

// A function that has at least one node.
struct Vertex : Sum {
  FunctionId function = kNone;
  std::uint64_t calls_to_self = 0;
  double library_ns = 0;  // the running time of its library calls, with their callees
  double slowest_ns = 0;  // 0 if no timed call returned
  double slowest_at_ns = 0;
  bool slowest_is_bound = false;  // an untimed call may have been slower
  CycleId cycle = kNone;
  std::vector<ArcId> arcs_in{};
  std::vector<ArcId> arcs_out{};
};

// All calls from one vertex to another. Only the callee's outermost activations carry values.
struct Arc {
  VertexId caller = kNone;  // kNone at a thread's root
  VertexId callee = kNone;
  std::optional<std::uint64_t> calls{};  // none if only sampled
  Values self{};                         // the part of `total` in the callee itself
  Values total{};
  std::uint64_t library_calls = 0;
};

// Two or more functions that reach each other through counted calls.
struct Cycle : Sum {
  std::vector<VertexId> members{};
  std::uint64_t calls_from_outside = 0;
  std::uint64_t calls_inside = 0;
};

struct CallGraph {
  List<VertexId, Vertex> vertices;
  List<ArcId, Arc> arcs;
  List<CycleId, Cycle> cycles;           // the longest total first
  List<FunctionId, VertexId> vertex_of;  // kNone for a function without a node
  Values whole;
  double overhead_ns = 0;  // the profiler's own, which is in no other figure
};

CallGraph build_call_graph(const profile::Profile& profile, const CallTree& tree);

}  // namespace arcprof::analysis
