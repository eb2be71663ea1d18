#include "tools/analysis/tree/tree_walk.h"

namespace arcprof::analysis {

void derive_totals(std::vector<Node>& nodes, std::size_t function_count) {
  std::vector<Id> open(function_count);
  walk_in_depth(
      nodes, [&](Id id) { nodes[id].outermost = open[nodes[id].function]++ == 0; },
      [&](Id id) { --open[nodes[id].function]; });
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    node->total_ns += node->self_ns;
    node->total_wait_ns += node->wait_ns;
    if (node->parent == kNone) continue;
    nodes[node->parent].total_ns += node->total_ns;
    nodes[node->parent].total_wait_ns += node->total_wait_ns;
  }
}

}  // namespace arcprof::analysis
