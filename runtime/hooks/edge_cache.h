// Speeds up ARCPROF_MODE=exact, in which every call is timed and so must find its edge. A busy
// thread gets a cache of edges by caller, callee and call site, and entry_points.S times the calls
// that hit it without entering C++.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

void cache_edge(Thread& thread, Edge& edge, const abi::Descriptor& descriptor,
                std::uint64_t return_address);

}  // namespace arcprof::runtime
