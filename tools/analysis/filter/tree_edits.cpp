#include "tools/analysis/filter/tree_edits.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace arcprof::analysis {
namespace {

// Drops the other nodes, with their calls and lines. The parent of a kept node must be kept.
void keep_nodes(CallTree& tree, const std::vector<bool>& kept) {
  std::vector<Id> new_ids(tree.nodes.size(), kNone);
  const auto new_id = [&](Id old) { return old == kNone ? kNone : new_ids[old]; };
  Id count = 0;
  for (Id id = 0; id < tree.nodes.size(); ++id) {
    if (!kept[id]) continue;
    tree.nodes[count] = tree.nodes[id];
    tree.nodes[count].parent = new_id(tree.nodes[count].parent);
    new_ids[id] = count++;
  }
  tree.nodes.resize(count);
  std::erase_if(tree.calls, [&](const Call& call) {
    return !kept[call.callee] || (call.caller != kNone && !kept[call.caller]);
  });
  for (Call& call : tree.calls) {
    call.caller = new_id(call.caller);
    call.callee = new_id(call.callee);
  }
  std::erase_if(tree.lines, [&](const LineTime& line) { return !kept[line.node]; });
  for (LineTime& line : tree.lines) line.node = new_id(line.node);
}

// Adds every node that leads to a marked one. Under recursion, not only its ancestors do.
std::vector<bool> with_callers(const CallTree& tree, std::vector<bool> marked) {
  std::vector<Id> first_call(tree.nodes.size(), kNone);
  std::vector<Id> next_call(tree.calls.size());
  for (Id id = 0; id < tree.calls.size(); ++id) {
    next_call[id] = std::exchange(first_call[tree.calls[id].callee], id);
  }
  std::vector<Id> pending;
  for (Id id = 0; id < tree.nodes.size(); ++id) {
    if (marked[id]) pending.push_back(id);
  }
  const auto reach = [&](Id node) {
    if (node == kNone || marked[node]) return;
    marked[node] = true;
    pending.push_back(node);
  };
  while (!pending.empty()) {
    const Id node = pending.back();
    pending.pop_back();
    reach(tree.nodes[node].parent);
    for (Id id = first_call[node]; id != kNone; id = next_call[id]) reach(tree.calls[id].caller);
  }
  return marked;
}

// Leaves each node outside with only the time of the nodes inside that lie below it.
void sum_callers_again(CallTree& tree, const std::vector<bool>& inside) {
  for (Id id = 0; id < tree.nodes.size(); ++id) {
    if (inside[id]) continue;
    Node& node = tree.nodes[id];
    node.self_ns = node.wait_ns = node.total_ns = node.total_wait_ns = 0;
    node.self_estimated = node.total_estimated = node.below_resolution = false;
  }
  for (auto node = tree.nodes.rbegin(); node != tree.nodes.rend(); ++node) {
    if (node->parent == kNone || inside[node->parent]) continue;
    Node& parent = tree.nodes[node->parent];
    parent.total_ns += node->total_ns;
    parent.total_wait_ns += node->total_wait_ns;
    parent.total_estimated = parent.total_estimated || node->total_estimated;
  }
  std::erase_if(tree.lines, [&](const LineTime& line) { return !inside[line.node]; });
}

// Nothing says which of a caller's own calls led to the focus, so its slowest call is unknown, and
// so is the site of its time if it has several.
void time_calls_again(CallTree& tree, const std::vector<bool>& inside) {
  std::vector<double> old_ns(tree.nodes.size());
  for (const Call& call : tree.calls) old_ns[call.callee] += call.total_ns;
  for (Call& call : tree.calls) {
    if (inside[call.callee]) continue;
    call.slowest_ns = call.slowest_at_ns = 0;
    if (call.total_ns <= 0) continue;
    if (call.total_ns < old_ns[call.callee]) call.site = kNone;
    call.total_ns *= tree.nodes[call.callee].total_ns / old_ns[call.callee];
  }
}

class Hider {
 public:
  Hider(CallTree& tree, const std::vector<bool>& functions)
      : tree_(tree), heirs_(tree.nodes.size()), sites_(tree.nodes.size()) {
    for (Id id = 0; id < tree.nodes.size(); ++id) {
      heirs_[id] = functions[tree.nodes[id].function] ? heir(tree.nodes[id].parent) : id;
    }
  }

  Id run(Id stand_in) {
    const Id doubtful = find_sites();
    move_calls();
    move_time(stand_in);
    std::vector<bool> kept(tree_.nodes.size(), true);
    for (Id id = 0; id < heirs_.size(); ++id) {
      kept[id] = !is_hidden(id);
      tree_.nodes[id].parent = heir(tree_.nodes[id].parent);
    }
    keep_nodes(tree_, kept);
    return doubtful;
  }

 private:
  [[nodiscard]] Id heir(Id node) const { return node == kNone ? kNone : heirs_[node]; }
  [[nodiscard]] bool is_hidden(Id node) const { return heir(node) != node; }

  [[nodiscard]] Id function_of_heir(Id node) const {
    return heir(node) == kNone ? kNone : tree_.nodes[heir(node)].function;
  }

  void add_site(Id node, Id site) {
    sites_[node] = sites_[node].value_or(site) == site ? site : kNone;
  }

  Id find_sites() {
    Id doubtful = kNone;
    for (const Call& call : tree_.calls) {
      if (!is_hidden(call.callee)) continue;
      if (function_of_heir(call.caller) != function_of_heir(call.callee)) {
        doubtful = tree_.nodes[call.callee].function;
        add_site(call.callee, kNone);
      } else if (!is_hidden(call.caller)) {
        add_site(call.callee, call.site);
      }
    }
    for (Id id = 0; id < heirs_.size(); ++id) {
      const Id parent = tree_.nodes[id].parent;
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

  void move_time(Id stand_in) {
    std::vector<Id> stand_ins(tree_.threads.size(), kNone);
    std::vector<Id> takers = heirs_;
    for (Id id = 0; id < heirs_.size(); ++id) {
      const Node hidden = tree_.nodes[id];
      if (!is_hidden(id) || hidden.self_ns <= 0) continue;
      if (takers[id] == kNone) {
        if (stand_ins[hidden.thread] == kNone) {
          stand_ins[hidden.thread] = static_cast<Id>(tree_.nodes.size());
          tree_.nodes.push_back({.thread = hidden.thread, .function = stand_in});
        }
        takers[id] = stand_ins[hidden.thread];
      }
      Node& taker = tree_.nodes[takers[id]];
      taker.self_ns += hidden.self_ns;
      taker.wait_ns += hidden.wait_ns;
      taker.self_estimated = taker.self_estimated || hidden.self_estimated;
    }
    for (const Id id : stand_ins) {
      if (id == kNone) continue;
      Node& node = tree_.nodes[id];
      node.total_ns = node.self_ns;
      node.total_wait_ns = node.wait_ns;
      node.total_estimated = node.self_estimated;
      tree_.calls.push_back({.callee = id, .count = std::nullopt, .total_ns = node.total_ns});
    }
    for (LineTime& line : tree_.lines) {
      if (!is_hidden(line.node) || takers[line.node] == kNone) continue;
      line.location = sites_[line.node].value_or(kNone);
      line.node = takers[line.node];
    }
  }

  CallTree& tree_;
  std::vector<Id> heirs_;  // the node itself, or else its nearest ancestor that stays
  // For a hidden node, where its heir made the call that led to it; kNone if in several places.
  std::vector<std::optional<Id>> sites_;
};

}  // namespace

void keep_threads(CallTree& tree, const std::vector<bool>& threads) {
  std::vector<bool> kept(tree.nodes.size());
  for (Id id = 0; id < tree.nodes.size(); ++id) kept[id] = threads[tree.nodes[id].thread];
  keep_nodes(tree, kept);
  for (Id id = 0; id < tree.threads.size(); ++id) {
    if (!threads[id]) tree.threads[id] = {};
  }
}

void keep_stacks_through(CallTree& tree, const std::vector<bool>& functions) {
  std::vector<bool> inside(tree.nodes.size());
  for (ThreadTime& thread : tree.threads) thread.elapsed_ns = thread.overhead_ns;
  for (Id id = 0; id < tree.nodes.size(); ++id) {
    const Node& node = tree.nodes[id];
    inside[id] = functions[node.function] || (node.parent != kNone && inside[node.parent]);
    if (inside[id]) tree.threads[node.thread].elapsed_ns += node.self_ns;
  }
  sum_callers_again(tree, inside);
  time_calls_again(tree, inside);
  keep_nodes(tree, with_callers(tree, inside));
}

Id hide_functions(CallTree& tree, const std::vector<bool>& functions, Id stand_in) {
  return Hider(tree, functions).run(stand_in);
}

}  // namespace arcprof::analysis
