#pragma once

#include "tools/analysis/merge/tree_sum.h"
#include "tools/profile/model/interner.h"

namespace arcprof::analysis {

// Orders everything by the names of its functions and places, whatever order it was added in.
void sort(SummedTree& tree, const profile::Catalog& catalog);

}  // namespace arcprof::analysis
