#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

void derive(CallTree& tree) {
  derive_lines(tree);
  derive_calls(tree);
}

void derive_lines(CallTree& tree) {
  tree.self = {};
  tree.self.add_all(tree.line_values, [&](LineId id) { return tree.lines[id].node; });
  derive_totals(tree);
}

void derive_calls(CallTree& tree) {
  for (Node& node : tree.nodes) {
    node.calls = node.library_calls = 0;
    node.counted = false;
  }
  tree.self.clear(kCalls);
  for (const Call& call : tree.calls) {
    tree.nodes[call.callee].library_calls += call.library_calls;
    if (!call.count) continue;
    tree.nodes[call.callee].calls += *call.count;
    tree.nodes[call.callee].counted = true;
    tree.self.add(call.callee, kCalls, static_cast<double>(*call.count));
  }
  derive_totals(tree, {kCalls});
}

std::vector<double> call_shares(const CallTree& tree) {
  List<NodeId, double> weights(tree.nodes.size());
  for (const Call& call : tree.calls) weights[call.callee] += call.weight_ns;
  // A node that took no time may still have other metrics. Its parent's first call gets them.
  std::vector<double> shares;
  shares.reserve(tree.calls.size());
  for (const Call& call : tree.calls) {
    double& all = weights[call.callee];
    if (call.weight_ns > 0) {
      shares.push_back(tree.nodes[call.callee].outermost() ? call.weight_ns / all : 0);
    } else if (all == 0 && call.caller == tree.nodes[call.callee].parent) {
      shares.push_back(tree.nodes[call.callee].outermost() ? 1 : 0);
      all = 1;
    } else {
      shares.push_back(0);
    }
  }
  return shares;
}

}  // namespace arcprof::analysis
