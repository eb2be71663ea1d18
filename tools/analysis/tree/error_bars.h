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

// `estimated` lists the nodes that have a mark, in order. `self_in` and `total_in` give the sum in
// which each node's self values and totals count; the latter may be empty.
void add_error_bars(const Tree& tree, const std::vector<NodeId>& estimated,
                    const List<NodeId, Id>& self_in, const List<NodeId, Id>& total_in,
                    std::vector<Sum>& sums);

}  // namespace arcprof::analysis
