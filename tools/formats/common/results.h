#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "tools/analysis/filter/filter.h"
#include "tools/analysis/views/call_graph.h"
#include "tools/analysis/views/names.h"
#include "tools/formats/common/measure.h"

namespace arcprof::formats {

using analysis::ArcId;
using analysis::FunctionId;
using analysis::LineId;
using analysis::NodeId;
using analysis::VertexId;
using profile::Id;
using profile::kCalls;
using profile::kElapsed;
using profile::kNone;
using profile::kRunning;
using profile::kWaiting;
using profile::List;
using profile::LocationId;
using profile::ProcessId;
using profile::ThreadId;
using profile::Values;

// What every output is written from.
struct Results {
  // Throws Error if the filter leaves nothing, or the profile lacks the metric.
  Results(profile::Profile measured, analysis::CallTree attributed,
          const analysis::Filter& filter = {}, const std::string& metric = "")
      : profile(std::move(measured)),
        tree(std::move(attributed)),
        chosen(metric.empty() ? kNone : profile::require_metric(profile, metric)),
        filtered(analysis::apply_filter(filter, profile, tree)),
        graph(analysis::build_call_graph(profile, tree)),
        warnings(profile::sentences_of(profile.warnings)) {
    if (chosen == kNone || profile::has_paths(profile, chosen)) return;
    warnings.push_back("A light build knows the caller of each call, but not its path. So " +
                       metric +
                       " has no totals, and its tree is flat. Build without --light for those.");
  }

  [[nodiscard]] const profile::Function& function(VertexId vertex) const {
    return profile.functions[graph.vertices[vertex].function];
  }

  [[nodiscard]] Measure measure(MetricId metric) const {
    return {metric, profile.metrics[metric], graph.whole[metric],
            profile::has_paths(profile, metric)};
  }

  // The metric that the user chose, or else the one that suits the output.
  [[nodiscard]] Measure chosen_or(MetricId usual) const {
    return measure(chosen != kNone ? chosen : usual);
  }

  [[nodiscard]] bool all_recorded(MetricId metric) const {
    return profile::processes_with(profile, metric) == profile.processes.size();
  }

  profile::Profile profile;
  analysis::CallTree tree;
  MetricId chosen;
  analysis::Filtered filtered;
  analysis::CallGraph graph;
  std::vector<std::string> warnings;
};

struct ExportOptions {
  analysis::NameLength names = analysis::NameLength::kShort;
  std::vector<std::string> search_paths{};  // for source files
  std::function<void(const std::string&)> warn = [](const std::string& /*sentence*/) {};
  std::size_t top = 100;  // functions in a drawing
};

}  // namespace arcprof::formats
