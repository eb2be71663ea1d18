#pragma once

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

// A call that was drawn at random stands for untimed calls that came before it. If the function
// has turned slow meanwhile, it stands for more slow calls than there was time for. This takes
// those out of each latency's estimate, the longest first, so that nothing represents them.
void limit_sampled_durations(CallTree& tree);

}  // namespace arcprof::analysis
