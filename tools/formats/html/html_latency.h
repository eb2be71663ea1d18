// A function's latency for the page: LatencyData in page/types.d.ts.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/views/latency_causes.h"
#include "tools/formats/html/html_page.h"

namespace arcprof::formats::page {

// `names` is indexed like CallGraph::vertices.
void put_latency(Json& json, const Results& results, const analysis::LatencySummary& latency,
                 const analysis::TypicalCalls& typical_calls,
                 const std::vector<std::string>& names);

}  // namespace arcprof::formats::page
