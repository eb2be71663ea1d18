#include "tools/analysis/views/stack_tree.h"

#include <algorithm>
#include <utility>

namespace arcprof::analysis {
namespace {

void add_times(Stack& stack, const Node& node) {
  stack.running_ns += std::max(0.0, node.self_ns - node.wait_ns);
  stack.wait_ns += node.wait_ns;
  stack.total_running_ns += std::max(0.0, node.total_ns - node.total_wait_ns);
  stack.total_wait_ns += node.total_wait_ns;
  stack.self_estimated = stack.self_estimated || node.self_estimated;
  stack.total_estimated = stack.total_estimated || node.total_estimated;
  stack.below_resolution = stack.below_resolution || node.below_resolution;
}

}  // namespace

std::vector<Stack> merge_stacks(const CallTree& tree, const CallGraph& graph) {
  const std::vector<Node>& nodes = tree.nodes;
  std::vector<Id> first_child(nodes.size(), kNone);
  std::vector<Id> next(nodes.size());    // a sibling, and later any node with the same parent stack
  std::vector<Id> candidates(1, kNone);  // for each stack, the first of its nodes' children
  for (Id id = 0; id < nodes.size(); ++id) {
    const Id parent = nodes[id].parent;
    next[id] = std::exchange(parent == kNone ? candidates[0] : first_child[parent], id);
  }

  std::vector<Stack> stacks(1);
  stacks.reserve(nodes.size() + 1);
  std::vector<Id> stack_of(nodes.size());
  std::vector<Id> latest(graph.vertices.size(), 0);
  for (Id parent = 0; parent < stacks.size(); ++parent) {
    const auto first = static_cast<Id>(stacks.size());
    for (Id id = candidates[parent]; id != kNone; id = next[id]) {
      const Id vertex = graph.vertex_of[nodes[id].function];
      if (latest[vertex] < first) {
        latest[vertex] = static_cast<Id>(stacks.size());
        stacks.push_back({.parent = parent, .vertex = vertex});
        candidates.push_back(kNone);
      }
      stack_of[id] = latest[vertex];
      add_times(stacks[stack_of[id]], nodes[id]);
      for (Id child = first_child[id]; child != kNone;) {
        child = std::exchange(next[child], std::exchange(candidates[stack_of[id]], child));
      }
    }
    stacks[parent].first_child = first;
    stacks[parent].children = static_cast<Id>(stacks.size()) - first;
  }

  for (const Call& call : tree.calls) {
    Stack& stack = stacks[stack_of[call.callee]];
    const Node& callee = nodes[call.callee];
    stack.calls += call.count.value_or(0);
    stack.counted = stack.counted || call.count;
    stack.recursive = stack.recursive || !callee.outermost || call.caller != callee.parent;
  }
  stacks[0].total_running_ns = graph.running_ns;
  stacks[0].total_wait_ns = graph.wait_ns;
  return stacks;
}

}  // namespace arcprof::analysis
