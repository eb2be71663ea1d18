#pragma once

#include "tools/analysis/build_runs.h"
#include "tools/analysis/comparison.h"
#include "tools/analysis/views/names.h"

namespace arcprof::analysis {

// Each side needs a run.
Comparison compare(const BuildRuns& before, const BuildRuns& after, NameLength length);

}  // namespace arcprof::analysis
