#pragma once

#include <utility>
#include <vector>

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

// Calls enter(id) for each node before its children, and leave(id) after them. It does not recurse,
// since a file chooses the depth.
template <typename Enter, typename Leave>
void walk_in_depth(const std::vector<Node>& nodes, Enter enter, Leave leave) {
  std::vector<Id> first_child(nodes.size(), kNone);
  std::vector<Id> sibling(nodes.size(), kNone);
  Id next = kNone;
  for (Id id = 0; id < nodes.size(); ++id) {
    sibling[id] =
        std::exchange(nodes[id].parent != kNone ? first_child[nodes[id].parent] : next, id);
  }
  while (next != kNone) {
    Id id = next;
    enter(id);
    for (next = first_child[id]; next == kNone && id != kNone; id = nodes[id].parent) {
      leave(id);
      next = sibling[id];
    }
  }
}

// Given the nodes' self times, finds which are outermost, and their totals.
void derive_totals(std::vector<Node>& nodes, std::size_t function_count);

}  // namespace arcprof::analysis
