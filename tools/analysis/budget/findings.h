// Holds the rules of a budget against one profile.
#pragma once

#include <optional>
#include <vector>

#include "tools/analysis/budget/rules.h"
#include "tools/analysis/views/call_graph.h"
#include "tools/analysis/views/names.h"

namespace arcprof::analysis {

struct Finding {
  // One path of calls, summed over the threads.
  struct Path {
    std::vector<FunctionId> functions;  // the outermost first
    LocationId location;                // in the last of them; for a call, in the one before
    double value;
  };

  MetricId metric = kCalls;
  double value = 0;
  std::optional<double> subject_calls{};  // for a rule with "for each"
  bool estimated = false;
  bool is_broken = false;
  std::vector<Path> paths{};  // the largest few, if it is broken
  std::size_t more_paths = 0;
};

// Throws Error if the profile cannot decide the rule, as when a name matches no function.
Finding check_rule(const Rule& rule, const profile::Profile& profile, const CallTree& tree,
                   const CallGraph& graph, const std::vector<FunctionName>& names);

// Throws Error if the profile has lost some of its figures, and so would pass too easily.
void require_whole_profile(const profile::Profile& profile);

}  // namespace arcprof::analysis
