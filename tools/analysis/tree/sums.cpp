#include "tools/analysis/tree/sums.h"

#include "tools/analysis/tree/error_bars.h"

namespace arcprof::analysis {
namespace {

// Leaves out the nodes that have an ancestor in the same sum.
List<NodeId, Id> outermost_of_each(const Tree& tree, List<NodeId, Id> sum_of, std::size_t sums) {
  std::vector<NodeId> open(sums);
  const auto enter = [&](NodeId id) {
    if (sum_of[id] == kNone) return;
    if (open[sum_of[id]] == kNone) {
      open[sum_of[id]] = id;
    } else {
      sum_of[id] = kNone;
    }
  };
  walk_in_depth(tree, enter, [&](NodeId id) {
    if (sum_of[id] != kNone) open[sum_of[id]] = kNone;
  });
  return sum_of;
}

}  // namespace

std::vector<Sum> sum_by(const Tree& tree, llvm::function_ref<std::uint64_t(NodeId)> key_of_node,
                        Totals totals) {
  std::vector<Sum> sums;
  List<NodeId, Id> self_in(tree.nodes.size(), kNone);  // each node's sum
  List<NodeId, Id> total_in(totals == Totals::kOfFunction ? tree.nodes.size() : 0, kNone);
  llvm::DenseMap<std::uint64_t, Id> sum_of_key;
  std::vector<NodeId> estimated;
  for (const NodeId id : tree.nodes.ids()) {
    const Node& node = tree.nodes[id];
    if (node.self_estimated || node.total_estimated) estimated.push_back(id);
    const std::uint64_t key = key_of_node(id);
    if (key == kLeaveOut) continue;
    const auto [place, fresh] = sum_of_key.try_emplace(key, sums.size());
    if (fresh) sums.emplace_back().first = id;
    self_in[id] = place->second;
    sums[place->second].add(node, /*with_total=*/false);
    if (totals == Totals::kOfFunction && node.outermost()) total_in[id] = place->second;
  }
  if (totals == Totals::kOfNode) total_in = self_in;
  if (totals == Totals::kOfKey) total_in = outermost_of_each(tree, self_in, sums.size());

  Columns<Id> self;
  Columns<Id> total;
  self.add_all(tree.self, [&](NodeId id) { return self_in[id]; });
  if (!total_in.empty()) {
    total.add_all(tree.total, [&](NodeId id) { return total_in[id]; });
    for (const NodeId id : estimated) {
      if (total_in[id] != kNone)
        sums[total_in[id]].total_estimated |= tree.nodes[id].total_estimated;
    }
  }
  const std::vector<MetricId> metrics = tree.self.metrics();
  for (Id id = 0; id < sums.size(); ++id) {
    sums[id].self = self[id];
    // The two were added up in different orders, so they may be out by a rounding error.
    for (const MetricId metric : metrics)
      sums[id].total.add(metric, std::max(total.at(id, metric), self.at(id, metric)));
  }
  add_error_bars(tree, estimated, self_in, total_in, sums);
  return sums;
}

}  // namespace arcprof::analysis
