// A thread's calling-context tree.
//
// Recursion folds. A call of a function that is not yet on the stack makes a child node, which
// opens a group. Every call of a function that is on the stack goes to that function's one node in
// the current group. So a node's ancestors always name exactly the functions on the stack, the
// outermost activation of each is exact, and a group's size is bounded by the number of functions.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// Stands in for a return address that is unknown, or is one of too many.
inline constexpr std::uint32_t kAnySite = 0;

bool make_root(const GlobalLock& guard, Thread& thread);

// The first edge from `caller` to a function, or with none to its system site, made if need be.
// An edge for `return_address` is made too. None if the file is full.
Ref connect(const GlobalLock& guard, Thread& thread, Node& caller, Ref function,
            std::uint64_t return_address);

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
