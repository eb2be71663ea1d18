#include "tools/analysis/tree/sums.h"

#include "tools/analysis/tree/error_bars.h"

namespace arcprof::analysis {

std::vector<Sum> sum_by(const Tree& tree, llvm::function_ref<std::uint64_t(NodeId)> key_of_node) {
  std::vector<Sum> sums;
  List<NodeId, Id> sum_of(tree.nodes.size(), kNone);
  llvm::DenseMap<std::uint64_t, Id> sum_of_key;
  for (const NodeId id : tree.nodes.ids()) {
    const std::uint64_t key = key_of_node(id);
    if (key == kLeaveOut) continue;
    const auto [place, fresh] = sum_of_key.try_emplace(key, sums.size());
    if (fresh) sums.emplace_back().first = id;
    sum_of[id] = place->second;
  }

  std::vector<Id> open(sums.size());
  List<NodeId, bool> opens(tree.nodes.size());  // no ancestor is in the node's sum
  walk_in_depth(
      tree, [&](NodeId id) { opens[id] = sum_of[id] != kNone && open[sum_of[id]]++ == 0; },
      [&](NodeId id) {
        if (sum_of[id] != kNone) --open[sum_of[id]];
      });

  for (const NodeId id : tree.nodes.ids()) {
    if (sum_of[id] != kNone) sums[sum_of[id]].add(tree.nodes[id], opens[id]);
  }
  tree.self.for_each([&](NodeId id, MetricId metric, double value) {
    if (sum_of[id] != kNone) sums[sum_of[id]].self.add(metric, value);
  });
  tree.total.for_each([&](NodeId id, MetricId metric, double value) {
    if (opens[id]) sums[sum_of[id]].total.add(metric, value);
  });
  // The two were added up in different orders, so they may be out by a rounding error.
  for (Sum& sum : sums) {
    for (const MetricId metric : sum.self.metrics()) {
      if (metric != kElapsed && sum.total[metric] < sum.self[metric])
        sum.total.add(metric, sum.self[metric] - sum.total[metric]);
    }
  }
  add_error_bars(tree, sum_of, opens, sums);
  return sums;
}

}  // namespace arcprof::analysis
