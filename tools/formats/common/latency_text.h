// The sentences about a function's single calls that the terminal and the page share.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/views/latency.h"
#include "tools/formats/common/results.h"

namespace arcprof::formats {

// How many of the calls its percentiles cover, and whether they cover them to their ends.
std::string describe_coverage(const analysis::LatencySummary& latency);

// What stands before each percentile: "~" for an estimate, ">=" for a lower bound, or nothing.
const char* percentile_mark(const analysis::LatencySummary& latency);

// How to have all its calls timed. Empty if they were.
std::string advise_timing(const Results& results, const analysis::LatencySummary& latency);

// One sentence on why the slow calls were slow. `typical` is from analysis::TypicalCalls, and
// `names` are by vertex.
std::string latency_verdict(const Results& results, const analysis::LatencySummary& latency,
                            const std::vector<profile::CallPart>& typical,
                            const std::vector<std::string>& names);

// Such as "blocked on a lock".
const char* blocked_phrase(MetricId wait_kind);

}  // namespace arcprof::formats
