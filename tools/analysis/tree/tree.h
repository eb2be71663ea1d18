// A tree of calling contexts, with one column of values for each metric.
//
//   nodes                    self                      total
//   id  parent  function     running waiting calls     running waiting calls
//   0   -       main         1       0       1         10      4       8
//   1   0       parse        9       4       7         9       4       7
//
// A node's self values are its own, and its totals are those of its subtree. Parents come before
// their children. Two algorithms serve every view of it: merging trees by path, which is here, and
// summing nodes by function or by any other key, in sums.h.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <optional>
#include <utility>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

using profile::Columns;
using profile::FunctionId;
using profile::Id;
using profile::kCalls;
using profile::kElapsed;
using profile::key_of;
using profile::kNone;
using profile::kRunning;
using profile::kWaiting;
using profile::List;
using profile::LocationId;
using profile::MetricId;
using profile::ObjectId;
using profile::ProcessId;
using profile::ThreadId;
using profile::Values;

using NodeId = profile::TypedId<struct NodeTag>;

// What is known of some calls besides their metrics: their exact number, and how far to trust them.
struct Tally {
  std::uint64_t calls = 0;        // recursive ones included
  std::uint64_t short_calls = 0;  // those that were timed, but are too short for the clock to tell
  std::uint64_t library_calls = 0;  // of an uninstrumented function, from instrumented ones
  bool counted = false;             // otherwise only samples saw it, and its calls are unknown
  bool self_estimated = false;      // its own sampled metrics rest on samples
  bool total_estimated = false;     // their totals do too
  bool hides_tail_call = false;     // its totals lack a callee that it has jumped to

  [[nodiscard]] std::optional<std::uint64_t> count() const {
    return counted ? std::optional(calls) : std::nullopt;
  }
  [[nodiscard]] bool below_resolution() const { return short_calls > calls / 2; }

  // The total of a nested call is part of an outer one's, and so adds no doubt.
  void add(const Tally& other, bool with_total = true) {
    calls += other.calls;
    short_calls += other.short_calls;
    library_calls += other.library_calls;
    counted |= other.counted;
    self_estimated |= other.self_estimated;
    total_estimated |= with_total && other.total_estimated;
    hides_tail_call |= other.hides_tail_call;
  }
};

// A function, instrumented or only sampled, in one calling context.
struct Node : Tally {
  float longest_untimed_ns = 0;  // how long one of its untimed calls may have lasted
  ThreadId thread = kNone;
  NodeId parent = kNone;        // kNone for a function called from a thread's root
  FunctionId function = kNone;  // never kNone
  NodeId outer = kNone;         // under recursion, its first ancestor with the same function

  // A function's total is the sum over its outermost nodes.
  [[nodiscard]] bool outermost() const { return outer == kNone; }
};

struct Tree {
  List<NodeId, Node> nodes;
  Columns<NodeId> self;       // never negative; without the profiler's own time
  Columns<NodeId> total;      // from derive_totals()
  bool whole_threads = true;  // no stack of a thread has been filtered out

  NodeId add_node(ThreadId thread, NodeId parent, FunctionId function);
};

// Given the nodes and their self values, finds which are outermost, and their totals.
void derive_totals(Tree& tree);
void derive_totals(Tree& tree, const std::vector<MetricId>& metrics);  // only these totals

// Each node's children, as linked lists in the order of the nodes.
struct Children {
  explicit Children(const Tree& tree);

  // For kNone, the first node without a parent.
  [[nodiscard]] NodeId first(NodeId parent) const { return firsts[parent + 1]; }

  std::vector<NodeId> firsts;
  List<NodeId, NodeId> next;
};

// Calls enter(id) for each node before its children, and leave(id) after them. It does not recurse,
// since a file chooses the depth.
template <typename Enter, typename Leave>
void walk_in_depth(const Tree& tree, Enter enter, Leave leave) {
  const Children children(tree);
  for (NodeId next = children.first(kNone); next != kNone;) {
    NodeId id = next;
    enter(id);
    for (next = children.first(id); next == kNone && id != kNone; id = tree.nodes[id].parent) {
      leave(id);
      next = children.next[id];
    }
  }
}

// Merges trees into one, which has a node for each thread and path of functions.
class PathMerger {
 public:
  using NodeMap = List<NodeId, NodeId>;

  // `rename` gives a node's thread and function in the merged tree. Returns where each node went.
  template <typename Rename>
  NodeMap add(Tree& merged, const Tree& tree, Rename rename, double factor = 1) {
    NodeMap ids;
    ids.reserve(tree.nodes.size());
    children_.reserve(tree.nodes.size());
    for (const Node& node : tree.nodes) {
      const auto [thread, function] = rename(node);
      ids.push_back(merge(merged, thread, ids.translate(node.parent), function, node));
    }
    merged.self.add_all(tree.self, [&](NodeId id) { return ids[id]; }, factor);
    merged.whole_threads &= tree.whole_threads;
    return ids;
  }

 private:
  NodeId merge(Tree& merged, ThreadId thread, NodeId parent, FunctionId function, const Node& node);

  llvm::DenseMap<std::uint64_t, NodeId> roots_;     // by thread and function
  llvm::DenseMap<std::uint64_t, NodeId> children_;  // by parent and function
};

// The tree with the equal stacks of all threads merged. `ids` is told where each node went.
Tree merge_threads(const Tree& tree, PathMerger::NodeMap* ids = nullptr);

}  // namespace arcprof::analysis
