// A function's latency for the page: LatencyData in page/types.d.ts.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/views/latency.h"
#include "tools/formats/html/html_page.h"

namespace arcprof::formats::page {

// `names` is indexed like CallGraph::vertices.
void put_latency(Json& json, const Results& results, const analysis::LatencySummary& latency,
                 const std::vector<std::string>& names);

}  // namespace arcprof::formats::page
