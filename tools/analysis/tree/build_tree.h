// From what was measured to the call tree: contexts and sampled frames become nodes, and their
// times and counters become the values of lines.
#pragma once

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

// `outside` may give each process a placeholder of its own, in place of Profile::outside. Adds to
// each process's metrics those that only arise here.
CallTree build_call_tree(profile::Profile& profile,
                         const List<ProcessId, FunctionId>& outside = {});

}  // namespace arcprof::analysis
