// What each filter does to the call tree. The marks are indexed like the profile's lists.
#pragma once

#include <vector>

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

void keep_threads(CallTree& tree, const std::vector<bool>& threads);

// Keeps these functions, all below them, and their callers without any time of their own.
void keep_stacks_through(CallTree& tree, const std::vector<bool>& functions);

// Gives these functions' self values and callees to the nearest caller that stays, and the values
// of those without one to `stand_in`. Returns a function for which folded recursion leaves that
// caller in doubt, or kNone.
FunctionId hide_functions(CallTree& tree, const std::vector<bool>& functions, FunctionId stand_in);

}  // namespace arcprof::analysis
