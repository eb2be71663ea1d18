// Puts the calls that were counted by arc into the tree.
//
// A light build knows each call's caller, but not the path to it. So those calls cannot stand on
// the nodes that samples have found. Instead each thread gets one more node for each function,
// which has all of its calls and no time. Sums by function and by arc then hold both:
//
//   main > parse > next     sampled time, no calls
//   [unknown caller] > main, parse, next     calls, no time
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

struct ArcPlaces {
  const List<profile::ContextId, NodeId>& node_of;
  // Each makes what it returns if need be.
  llvm::function_ref<NodeId(ThreadId, NodeId parent, FunctionId)> child;
  llvm::function_ref<LineId(NodeId, LocationId)> line;
};

// Call once the contexts' own calls are in the tree.
void add_counted_arcs(const profile::Profile& profile, const ArcPlaces& places, CallTree& tree);

// Whether the node is one of those that hold calls and no time, or stands above them.
bool is_pathless(const profile::Profile& profile, const Tree& tree, NodeId node);

// Whether the call is there only because each node must have one.
inline bool is_only_a_link(const profile::Profile& profile, const Tree& tree, const Call& call) {
  return call.count.value_or(0) == 0 && call.library_calls == 0 && call.weight_ns == 0 &&
         is_pathless(profile, tree, call.callee);
}

}  // namespace arcprof::analysis
