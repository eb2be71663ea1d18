#pragma once

#include <string>

#include "tools/analysis/diff/comparison.h"

namespace arcprof::formats {

// The differential flame graph, as one page that works offline. It needs Comparison::frames.
// It opens on the compared metric if the user chose that, and otherwise on running time.
std::string html_diff(const analysis::Comparison& comparison, bool metric_chosen);

}  // namespace arcprof::formats
