// --inlined: gives each function that was inlined a node of its own, below the one that holds it.
#pragma once

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

// Each line's values move to the innermost function that was inlined there. A callee's node cannot
// be divided, so it moves below only those inlined functions that all of its calls came from.
// The profile must have been loaded with lines. Adds to its functions, locations and warnings.
void add_inlined_frames(profile::Profile& profile, CallTree& tree);

}  // namespace arcprof::analysis
