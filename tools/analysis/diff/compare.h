#pragma once

#include "tools/analysis/diff/build_runs.h"
#include "tools/analysis/diff/comparison.h"
#include "tools/analysis/views/names.h"

namespace arcprof::analysis {

// Each side needs a run, and every run the metric.
Comparison compare(const BuildRuns& before, const BuildRuns& after, NameLength length,
                   std::string_view metric = "elapsed");

}  // namespace arcprof::analysis
