#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

void derive(CallTree& tree) {
  tree.self = {};
  tree.self.add_all(tree.line_values, [&](LineId id) { return tree.lines[id].node; });
  derive_totals(tree);
  derive_calls(tree);
}

void derive_calls(CallTree& tree) {
  for (Node& node : tree.nodes) {
    node.calls = 0;
    node.counted = false;
  }
  tree.self.clear(kCalls);
  for (const Call& call : tree.calls) {
    if (!call.count) continue;
    tree.nodes[call.callee].calls += *call.count;
    tree.nodes[call.callee].counted = true;
    tree.self.add(call.callee, kCalls, static_cast<double>(*call.count));
  }
  derive_total(tree, kCalls);
}

std::vector<double> call_shares(const CallTree& tree) {
  List<NodeId, double> weights(tree.nodes.size());
  for (const Call& call : tree.calls) weights[call.callee] += call.weight_ns;
  // A node that took no time may still have other metrics. Its parent's first call gets them.
  List<NodeId, bool> taken(tree.nodes.size());
  std::vector<double> shares;
  shares.reserve(tree.calls.size());
  for (const Call& call : tree.calls) {
    const Node& callee = tree.nodes[call.callee];
    const bool takes_all =
        weights[call.callee] <= 0 && !taken[call.callee] && call.caller == callee.parent;
    if (takes_all) taken[call.callee] = true;
    shares.push_back(!callee.outermost()  ? 0
                     : call.weight_ns > 0 ? call.weight_ns / weights[call.callee]
                                          : static_cast<double>(takes_all));
  }
  return shares;
}

}  // namespace arcprof::analysis
