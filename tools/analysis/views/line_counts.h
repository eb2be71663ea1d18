// What a work build knows of a source line, from the values of the locations whose innermost frame
// is that line.
#pragma once

#include <cstdint>
#include <optional>

#include "tools/analysis/tree/tree.h"
#include "tools/profile/model/work_metrics.h"

namespace arcprof::analysis {

class LineCounts {
 public:
  explicit LineCounts(const profile::Metrics& metrics)
      : runs_(metrics.find(profile::kLineRuns)),
        has_code_(metrics.find(profile::kHasCode)),
        rewritten_(metrics.find(profile::kRewritten)),
        inlined_calls_(metrics.find(profile::kInlinedCalls)),
        uncounted_calls_(metrics.find(profile::kUncountedCalls)) {}

  [[nodiscard]] bool are_known() const { return runs_ != kNone; }

  // None for a line without code.
  [[nodiscard]] std::optional<double> runs(const Values& line) const {
    return line[runs_] > 0 || line[has_code_] > 0 ? std::optional(line[runs_]) : std::nullopt;
  }
  // The optimiser has copied or vectorised its code, so the source may have run more often.
  [[nodiscard]] bool is_rewritten(const Values& line) const { return line[rewritten_] > 0; }

  // These take the lines of an inlined function.
  [[nodiscard]] bool has_calls(const Values& lines) const {
    return lines[inlined_calls_] > 0 || lines[uncounted_calls_] > 0;
  }
  // None if the optimiser has left too little of it to tell.
  [[nodiscard]] std::optional<std::uint64_t> calls(const Values& lines) const {
    if (lines[uncounted_calls_] > 0 || !(lines[inlined_calls_] < 0x1p63)) return std::nullopt;
    return static_cast<std::uint64_t>(lines[inlined_calls_]);
  }

 private:
  MetricId runs_;
  MetricId has_code_;
  MetricId rewritten_;
  MetricId inlined_calls_;
  MetricId uncounted_calls_;
};

}  // namespace arcprof::analysis
