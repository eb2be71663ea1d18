#include "tools/analysis/filter/tree_edits.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace arcprof::analysis {
namespace {

using NodeMarks = List<NodeId, bool>;

// Drops the lines of the nodes that are not marked.
void keep_lines(CallTree& tree, const NodeMarks& kept) {
  List<LineId, LineId> new_ids(tree.lines.size());
  List<LineId, Line> lines;
  for (const LineId id : tree.lines.ids()) {
    if (kept[tree.lines[id].node]) new_ids[id] = lines.add(tree.lines[id]);
  }
  tree.lines = std::move(lines);
  tree.line_values.add_all(std::exchange(tree.line_values, {}),
                           [&](LineId id) { return new_ids[id]; });
}

// Drops the other nodes, with their calls and lines. The parent of a kept node must be kept.
void keep_nodes(CallTree& tree, const NodeMarks& kept) {
  keep_lines(tree, kept);
  List<NodeId, NodeId> new_ids(tree.nodes.size());
  std::size_t count = 0;
  for (const NodeId id : tree.nodes.ids()) {
    if (!kept[id]) continue;
    tree.nodes[count] = tree.nodes[id];
    tree.nodes[count].parent = new_ids.translate(tree.nodes[count].parent);
    new_ids[id] = NodeId(count++);
  }
  tree.nodes.resize(count);
  std::erase_if(tree.calls, [&](const Call& call) {
    return !kept[call.callee] || (call.caller != kNone && !kept[call.caller]);
  });
  for (Call& call : tree.calls) {
    call.caller = new_ids.translate(call.caller);
    call.callee = new_ids[call.callee];
  }
  for (Line& line : tree.lines) line.node = new_ids[line.node];
  derive(tree);
}

// Adds every node that leads to a marked one. Under recursion, not only its ancestors do.
NodeMarks with_callers(const CallTree& tree, NodeMarks marked) {
  List<NodeId, Id> first_call(tree.nodes.size(), kNone);
  std::vector<Id> next_call(tree.calls.size());
  for (Id id = 0; id < tree.calls.size(); ++id) {
    next_call[id] = std::exchange(first_call[tree.calls[id].callee], id);
  }
  std::vector<NodeId> pending;
  for (const NodeId id : tree.nodes.ids()) {
    if (marked[id]) pending.push_back(id);
  }
  const auto reach = [&](NodeId node) {
    if (node == kNone || marked[node]) return;
    marked[node] = true;
    pending.push_back(node);
  };
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    reach(tree.nodes[node].parent);
    for (Id id = first_call[node]; id != kNone; id = next_call[id]) reach(tree.calls[id].caller);
  }
  return marked;
}

// A node outside keeps only what lies below it and inside, and so only the doubts about that.
void mark_callers_again(CallTree& tree, const NodeMarks& inside) {
  for (const NodeId id : tree.nodes.ids()) {
    if (!inside[id]) static_cast<Tally&>(tree.nodes[id]) = {};
  }
  for (const NodeId id : tree.nodes.ids().reversed()) {
    const Node& node = tree.nodes[id];
    if (node.parent != kNone && !inside[node.parent])
      tree.nodes[node.parent].total_estimated |= node.total_estimated;
  }
}

// Nothing says which of a caller's own calls led to the focus, so its slowest call is unknown, and
// so is the site of its time if it has several.
void forget_sites_of_callers(CallTree& tree, const NodeMarks& inside) {
  const std::vector<double> shares = call_shares(tree);
  for (std::size_t index = 0; index < shares.size(); ++index) {
    Call& call = tree.calls[index];
    if (inside[call.callee]) continue;
    call.slowest_ns = call.slowest_at_ns = 0;
    if (shares[index] > 0 && shares[index] < 1) call.site = kNone;
  }
}

class Hider {
 public:
  Hider(CallTree& tree, const std::vector<bool>& functions)
      : tree_(tree), heirs_(tree.nodes.size()), sites_(tree.nodes.size()) {
    for (const NodeId id : tree.nodes.ids()) {
      heirs_[id] = functions[tree.nodes[id].function] ? heir(tree.nodes[id].parent) : id;
    }
  }

  FunctionId run(FunctionId stand_in) {
    const FunctionId doubtful = find_sites();
    move_calls();
    move_lines(stand_in);
    NodeMarks kept(tree_.nodes.size(), true);
    for (const NodeId id : heirs_.ids()) {
      kept[id] = !is_hidden(id);
      tree_.nodes[id].parent = heir(tree_.nodes[id].parent);
    }
    keep_nodes(tree_, kept);
    return doubtful;
  }

 private:
  [[nodiscard]] NodeId heir(NodeId node) const { return heirs_.translate(node); }
  [[nodiscard]] bool is_hidden(NodeId node) const { return heir(node) != node; }

  [[nodiscard]] FunctionId function_of_heir(NodeId node) const {
    return heir(node) == kNone ? kNone : tree_.nodes[heir(node)].function;
  }

  void add_site(NodeId node, LocationId site) {
    sites_[node] = sites_[node].value_or(site) == site ? site : kNone;
  }

  FunctionId find_sites() {
    FunctionId doubtful = kNone;
    for (const Call& call : tree_.calls) {
      if (!is_hidden(call.callee)) continue;
      if (function_of_heir(call.caller) != function_of_heir(call.callee)) {
        doubtful = tree_.nodes[call.callee].function;
        add_site(call.callee, kNone);
      } else if (!is_hidden(call.caller)) {
        add_site(call.callee, call.site);
      }
    }
    for (const NodeId id : heirs_.ids()) {
      const NodeId parent = tree_.nodes[id].parent;
      if (is_hidden(id) && is_hidden(parent)) add_site(id, sites_[parent].value_or(kNone));
    }
    return doubtful;
  }

  void move_calls() {
    for (Call& call : tree_.calls) {
      if (!is_hidden(call.caller)) continue;
      call.site = sites_[call.caller].value_or(kNone);
      call.caller = heir(call.caller);
    }
  }

  void move_lines(FunctionId stand_in) {
    List<LineId, bool> has_value(tree_.lines.size());
    tree_.line_values.for_each([&](LineId id, MetricId, double) { has_value[id] = true; });
    List<ThreadId, NodeId> stand_ins(tree_.overhead_ns.size());
    for (const LineId id : tree_.lines.ids()) {
      Line& line = tree_.lines[id];
      if (!is_hidden(line.node) || !has_value[id]) continue;
      const Node hidden = tree_.nodes[line.node];
      NodeId taker = heir(line.node);
      if (taker == kNone) {
        if (stand_ins[hidden.thread] == kNone) {
          stand_ins[hidden.thread] = tree_.add_node(hidden.thread, kNone, stand_in);
          tree_.calls.push_back({.callee = stand_ins[hidden.thread], .count = std::nullopt});
        }
        taker = stand_ins[hidden.thread];
        tree_.nodes[taker].total_estimated |= hidden.self_estimated;
      }
      tree_.nodes[taker].self_estimated |= hidden.self_estimated;
      line = {taker, sites_[line.node].value_or(kNone)};
    }
  }

  CallTree& tree_;
  List<NodeId, NodeId> heirs_;  // the node itself, or else its nearest ancestor that stays
  // For a hidden node, where its heir made the call that led to it; kNone if in several places.
  List<NodeId, std::optional<LocationId>> sites_;
};

}  // namespace

void keep_threads(CallTree& tree, const std::vector<bool>& threads) {
  NodeMarks kept(tree.nodes.size());
  for (const NodeId id : tree.nodes.ids()) kept[id] = threads[tree.nodes[id].thread];
  keep_nodes(tree, kept);
  for (const ThreadId id : tree.overhead_ns.ids()) {
    if (!threads[id]) tree.overhead_ns[id] = 0;
  }
}

void keep_stacks_through(CallTree& tree, const std::vector<bool>& functions) {
  NodeMarks inside(tree.nodes.size());
  for (const NodeId id : tree.nodes.ids()) {
    const Node& node = tree.nodes[id];
    inside[id] = functions[node.function] || (node.parent != kNone && inside[node.parent]);
  }
  tree.whole_threads = false;
  mark_callers_again(tree, inside);
  forget_sites_of_callers(tree, inside);
  keep_lines(tree, inside);
  keep_nodes(tree, with_callers(tree, inside));
}

FunctionId hide_functions(CallTree& tree, const std::vector<bool>& functions, FunctionId stand_in) {
  return Hider(tree, functions).run(stand_in);
}

}  // namespace arcprof::analysis
