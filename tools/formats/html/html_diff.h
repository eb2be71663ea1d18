#pragma once

#include <string>
#include <vector>

#include "tools/analysis/diff/regression_checks.h"

namespace arcprof::formats {

// The differential flame graph, as one page that works offline. It needs Comparison::frames.
// It opens on the compared metric if the user chose that, and otherwise on running time.
std::string html_diff(const analysis::Comparison& comparison, bool metric_chosen,
                      const std::vector<analysis::Verdict>& verdicts = {});

}  // namespace arcprof::formats
