// Whether a comparison shows a regression. docs/comparing.md gives the rules.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/analysis/diff/growth.h"

namespace arcprof::analysis {

struct Regression {
  MetricId metric;      // a time is the total, with callees
  FunctionId function;  // in Comparison::functions; kNone for the whole run
  Spread before;
  Spread after;
  bool is_new = false;  // the old build never called it
  // For a metric that is neither calls nor a time.
  bool is_total = false;             // otherwise it is what the function's own sites have
  std::vector<std::string> lines{};  // of the sites that have changed, the largest first
  std::optional<Growth> growth{};
  const Percentile* percentile = nullptr;  // with one, the figure is that of a call's elapsed time
};

struct Verdict {
  enum class Gate : std::uint8_t { kFailCalls, kFailTime, kFailMetric };
  // The least growths of a time, in percent, that would have tripped it.
  struct Reach {
    double whole;
    double function;  // the median of the hot ones; 0 if there is none
  };

  Gate gate;
  double percent;
  std::vector<std::string> obstacles{};   // with any, nothing was judged
  std::vector<Regression> regressions{};  // the likeliest cause first
  std::vector<Regression> undecided{};    // over the limit, but within the runs' spread
  std::string metric{};                   // for kFailMetric
  std::optional<Reach> reach{};

  [[nodiscard]] bool passed() const { return obstacles.empty() && regressions.empty(); }
};

const Percentile* find_percentile(std::string_view name);  // or null

Verdict judge_calls(const Comparison& comparison, double percent);
Verdict judge_time(const Comparison& comparison, double percent);
// Calls and elapsed time are judged as above. `metric` may also name a percentile, such as "p99".
Verdict judge_metric(const Comparison& comparison, const std::string& metric, double percent);

}  // namespace arcprof::analysis
