// From a path on the command line to the runs in it, for the commands that compare runs.
#pragma once

#include <string>

#include "tools/analysis/diff/build_runs.h"
#include "tools/cli/input.h"

namespace arcprof::cli {

struct RunNeeds {
  bool frames = false;
  bool lines = false;
  bool lines_of_work = false;  // lines, but only if a run has counted work
};

// Of `input` it uses all but the profiles. Refuses to go on if `output` is one of the files.
analysis::BuildRuns read_runs(const std::string& path, const Input& input,
                              const std::string& output, RunNeeds needs);

}  // namespace arcprof::cli
