// `arcprof latency`: the distribution of one function's calls, and the slowest of them explained.
#pragma once

#include <string>

#include "tools/analysis/views/latency.h"
#include "tools/formats/common/results.h"
#include "tools/support/terminal.h"

namespace arcprof::formats {

std::string latency_report(const Results& results, const analysis::LatencySummary& latency,
                           analysis::NameLength length, const Terminal& terminal);

}  // namespace arcprof::formats
