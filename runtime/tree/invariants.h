// Checks what tree.h, child_table.h and counter_table.h promise. A debug build
// (CMAKE_BUILD_TYPE=Debug) checks each node that it has changed, and stops the program at the first
// fault, since a broken tree otherwise shows only much later, as a wrong figure.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// True in a debug build. The unit tests set it in any build.
extern bool invariants_are_checked;

// Says what is wrong with the node, the edges from it or its row. Null if nothing is.
const char* find_violation(const GlobalLock& guard, const Node& node);

[[noreturn]] void report_violation(const char* violation);

inline void check_invariants(const GlobalLock& guard, const Node& node) {
  if (!invariants_are_checked) return;
  if (const char* violation = find_violation(guard, node)) report_violation(violation);
}

}  // namespace arcprof::runtime
