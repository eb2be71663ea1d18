#include "tools/analysis/views/line_profile.h"

namespace arcprof::analysis {

SourceLines sum_source_lines(const profile::Profile& profile, const CallTree& tree,
                             const CallGraph& graph) {
  const auto vertex_of = [&](Id node) { return graph.vertex_of[tree.nodes[node].function]; };
  const auto if_known = [&](Id location) {
    const bool known = location != kNone && !profile.locations[location].back().file.empty();
    return known ? location : kNone;
  };

  SourceLines lines;
  lines.of_vertex.resize(graph.vertices.size());
  for (const LineTime& line : tree.lines) {
    lines.of_vertex[vertex_of(line.node)].self[if_known(line.location)] +=
        Cost{.ns = line.self_ns, .wait_ns = line.wait_ns};
  }
  for (const Call& call : tree.calls) {
    const Node& callee = tree.nodes[call.callee];
    // Waits are known by node, so a node's call sites share them in proportion.
    const double waiting = callee.total_ns > 0 ? callee.total_wait_ns / callee.total_ns : 0;
    const bool is_root = call.caller == kNone;
    Places& places = is_root ? lines.of_roots : lines.of_vertex[vertex_of(call.caller)];
    places.calls[{vertex_of(call.callee), is_root ? kNone : if_known(call.site)}] += SiteCalls{
        .count = call.count, .total = {.ns = call.total_ns, .wait_ns = call.total_ns * waiting}};
  }
  return lines;
}

}  // namespace arcprof::analysis
