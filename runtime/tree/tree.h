// A thread's calling-context tree. Each node stands for one path of calls from the root, and each
// edge for the calls from one node to another. Only its own thread changes a tree.
//
// Recursion would make the tree as deep as the stack, so it is folded. A call of a function that is
// not yet on the stack makes an ordinary child node, which opens a "group". A call of a function
// that is already on the stack goes to that function's one node in the current group. The calls
// main > a > b > a > b > a > b > c give:
//
//   root --> main --> a --> b --> c
//                          | ^
//                          v |       b's group is b and a', which is marked kRecursive
//                           a'
//
// So a node's ancestors always name exactly the functions on the stack, the outermost activation of
// each is exact, and a group has at most one node for each function.
//
// Functions that all call each other, as in a parser, still have an exponential number of paths. So
// past a few dozen contexts for each function, new paths are merged: under the outermost recursive
// frame, each function gets one more node for all its new callers, marked kMerged. That frame's
// total and those above it stay exact.
//
// Once the tree has used its share of ARCPROF_MAX_MEMORY, new calls of a function all go to one
// node that is marked kOverflow. Counts stay exact, but the paths are lost.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// Stands in for a return address that is unknown, or is one of too many.
inline constexpr std::uint32_t kAnySite = 0;

bool make_root(const GlobalLock& guard, Thread& thread);

// Returns the first edge from `caller` to `function`, and makes it and its node if need be. With no
// function, the edge leads to the caller's system site for `wait`. The edges of further call sites
// hang off the first, and one is added for `return_address`. Returns 0 if the file is full.
Ref connect(const GlobalLock& guard, Thread& thread, Node& caller, Ref function,
            std::uint64_t return_address, abi::Wait wait = abi::Wait::kUnknown);

// The node of a handle, or, if that belongs to another thread or process, the node at the same path
// in this thread's tree. Null for nowhere(), and if the file is full.
Node* own_node(const GlobalLock& guard, Thread& thread, Handle handle);

// Null if this call site has no edge yet.
inline Edge* edge_for_site(Ref first, std::uint64_t return_address) {
  for (Ref next = first; next != 0;) {
    auto& edge = at<Edge>(next);
    if (edge.site_key == static_cast<std::uint32_t>(return_address)) [[likely]]
      return &edge;
    next = edge.next_site;
    if (next == 0 && edge.site_key == kAnySite && ref_of(&edge) != first) return &edge;
  }
  return nullptr;
}

}  // namespace arcprof::runtime
