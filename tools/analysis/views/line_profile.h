// Self times and calls by place in the source.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

struct Cost {
  double ns = 0;
  double wait_ns = 0;  // the part of ns spent off the CPU

  Cost& operator+=(const Cost& other) {
    ns += other.ns;
    wait_ns += other.wait_ns;
    return *this;
  }
};

struct SiteCalls {
  std::optional<std::uint64_t> count;  // none if only sampled
  Cost total;

  SiteCalls& operator+=(const SiteCalls& other) {
    if (other.count) count = count.value_or(0) + *other.count;
    total += other.total;
    return *this;
  }
};

// A location is kNone where the line is unknown.
struct Places {
  std::map<Id, Cost> self;                       // by location
  std::map<std::pair<Id, Id>, SiteCalls> calls;  // by the callee's vertex, then by location
};

struct SourceLines {
  std::vector<Places> of_vertex;
  Places of_roots;  // the calls that have no caller
};

SourceLines sum_source_lines(const profile::Profile& profile, const CallTree& tree,
                             const CallGraph& graph);

}  // namespace arcprof::analysis
