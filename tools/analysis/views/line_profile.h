// Self values and calls by place in the source.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

struct SiteCalls {
  std::optional<std::uint64_t> count;  // library calls too; none if only sampled
  Values total;
  bool is_share = false;  // other sites call the same context, and only its time tells them apart

  void add(const SiteCalls& other) {
    if (other.count) count = count.value_or(0) + *other.count;
    total.add(other.total);
    is_share |= other.is_share;
  }
};

// A location is kNone where the line is unknown.
struct Places {
  std::map<LocationId, Values> self;
  std::map<std::pair<VertexId, LocationId>, SiteCalls> calls;  // by callee and call site
};

struct LineProfile {
  List<VertexId, Places> of_vertex;
  Places of_roots;  // the calls that have no caller
};

LineProfile sum_by_line(const profile::Profile& profile, const CallTree& tree,
                        const CallGraph& graph);

}  // namespace arcprof::analysis
