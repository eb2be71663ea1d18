#pragma once

#include <string>
#include <vector>

#include "tools/analysis/diff/regression_checks.h"

namespace arcprof::formats {

// The differential flame graph, as one page that works offline. It needs Comparison::frames.
std::string html_diff(const analysis::Comparison& comparison,
                      const std::vector<analysis::Verdict>& verdicts);

}  // namespace arcprof::formats
