#pragma once

#include <string>

#include "tools/analysis/diff/comparison.h"

namespace arcprof::formats {

// The differential flame graph, as one page that works offline. It needs Comparison::frames.
std::string html_diff(const analysis::Comparison& comparison);

}  // namespace arcprof::formats
