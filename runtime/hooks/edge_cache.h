// Speeds up ARCPROF_MODE=exact and ARCPROF_TIME, with which even short calls are timed and so must
// find their edge. A busy thread gets a cache of edges by caller, callee and call site, and
// entry_points.S times the calls that hit it without entering C++.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

void cache_edge(Thread& thread, Edge& edge, const abi::Descriptor& descriptor,
                std::uint64_t return_address);

}  // namespace arcprof::runtime
