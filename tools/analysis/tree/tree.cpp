#include "tools/analysis/tree/tree.h"

#include <algorithm>

namespace arcprof::analysis {

NodeId Tree::add_node(ThreadId thread, NodeId parent, FunctionId function) {
  Node& node = nodes.emplace_back();
  node.thread = thread;
  node.parent = parent;
  node.function = function;
  return nodes.last_id();
}

void derive_totals(Tree& tree) {
  List<FunctionId, NodeId> open;  // each function's outermost node on the current path
  const auto enter = [&](NodeId id) {
    Node& node = tree.nodes[id];
    if (node.function >= open.size()) open.resize(node.function + 1);
    node.outer = open[node.function];
    if (node.outermost()) open[node.function] = id;
  };
  walk_in_depth(tree, enter, [&](NodeId id) {
    if (tree.nodes[id].outermost()) open[tree.nodes[id].function] = kNone;
  });

  tree.total = {};
  derive_totals(tree, tree.self.metrics());
}

void derive_totals(Tree& tree, const std::vector<MetricId>& metrics) {
  List<NodeId, NodeId> parents;  // far smaller than the nodes, and read once for each metric
  parents.reserve(tree.nodes.size());
  for (const Node& node : tree.nodes) parents.push_back(node.parent);
  for (const MetricId metric : metrics) {
    // Nothing asks for the totals of these.
    if (metric == profile::kRunningVariance || metric == profile::kLibraryCallWaiting) continue;
    profile::Column<NodeId>& totals = tree.total.edit(metric) = tree.self.column(metric);
    for (const NodeId id : parents.ids().reversed()) {
      if (const double value = totals[id]; value != 0 && parents[id] != kNone)
        totals.add(parents[id], value);
    }
  }
}

Children::Children(const Tree& tree) : firsts(tree.nodes.size() + 1), next(tree.nodes.size()) {
  for (const NodeId id : tree.nodes.ids().reversed())
    next[id] = std::exchange(firsts[tree.nodes[id].parent + 1], id);
}

NodeId PathMerger::merge(Tree& merged, ThreadId thread, NodeId parent, FunctionId function,
                         const Node& node) {
  NodeId& id =
      parent == kNone ? roots_[key_of(thread, function)] : children_[key_of(parent, function)];
  if (id == kNone) id = merged.add_node(thread, parent, function);
  Node& sum = merged.nodes[id];
  sum.add(node);
  sum.longest_untimed_ns = std::max(sum.longest_untimed_ns, node.longest_untimed_ns);
  return id;
}

Tree merge_threads(const Tree& tree, PathMerger::NodeMap* ids) {
  Tree merged;
  merged.nodes.reserve(tree.nodes.size());
  PathMerger::NodeMap new_ids = PathMerger().add(
      merged, tree, [](const Node& node) { return std::pair(ThreadId{0}, node.function); });
  if (ids != nullptr) *ids = std::move(new_ids);
  derive_totals(merged);
  return merged;
}

}  // namespace arcprof::analysis
