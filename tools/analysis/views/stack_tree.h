// The call tree with equal stacks of all threads merged.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/analysis/tree/call_tree.h"
#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

struct Stack {
  Id parent = kNone;
  Id vertex = kNone;
  Id first_child = 0;  // the others follow it
  Id children = 0;
  std::uint64_t calls = 0;  // recursive ones included
  double running_ns = 0;
  double wait_ns = 0;
  double total_running_ns = 0;
  double total_wait_ns = 0;
  bool counted = false;
  bool recursive = false;  // some of its calls found its function on the stack
  bool self_estimated = false;
  bool total_estimated = false;
  bool below_resolution = false;
};

// The first is the root of all, and has no vertex. Parents come before their children.
std::vector<Stack> merge_stacks(const CallTree& tree, const CallGraph& graph);

}  // namespace arcprof::analysis
