// Uninstrumented code may stand between two counted frames, as qsort does, or above the outermost,
// as an interpreter does above its extension. The tree has no nodes for it. So the nodes that such
// code calls are marked, and samples at or below them keep their full stack, from which the tool
// fills in the gaps.
#pragma once

#include "runtime/tree/child_table.h"

namespace arcprof::runtime {

// Whether the code is that which last borrowed a context: see hooks/borrowed_context.h.
bool is_launcher(const Thread& thread, std::uint64_t return_address);

// For the first call from each call site.
void note_call_site(const GlobalLock& guard, Thread& thread, const Node& caller, Node& callee,
                    std::uint64_t return_address);

// Whether uninstrumented frames of the program may stand above this node.
bool is_below_callback(Thread& thread, const Node& node);

}  // namespace arcprof::runtime
