#pragma once

#include "tools/analysis/views/latency.h"
#include "tools/support/json.h"

namespace arcprof::formats {

// The value of a function's `latency`. Functions are named by their vertices.
void put_latency(Json& json, const analysis::LatencySummary& latency,
                 const analysis::CallGraph& graph);

}  // namespace arcprof::formats
