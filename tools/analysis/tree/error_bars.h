// How far the running time of a sum of nodes may be from the truth.
//
// The clock gives the time of a span: a node whose total is no estimate, with the estimated nodes
// that hang from it. Samples only divide that time. So a set of nodes that has the share p of a
// span is as uncertain as a poll: its variance is (1 - p)^2 times that of its own samples, plus p^2
// times that of the span's others. Spans are independent, so their variances add up.
#pragma once

#include <vector>

#include "tools/analysis/tree/sums.h"

namespace arcprof::analysis {

// `sum_of` gives each node's place in `sums`, and `opens` whether its total counts there.
void add_error_bars(const Tree& tree, const List<NodeId, Id>& sum_of,
                    const List<NodeId, bool>& opens, std::vector<Sum>& sums);

}  // namespace arcprof::analysis
