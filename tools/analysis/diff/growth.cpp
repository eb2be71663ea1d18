#include "tools/analysis/diff/growth.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "tools/profile/model/heap_metrics.h"

namespace arcprof::analysis {
namespace {

constexpr std::size_t kLinesNamed = 3;
constexpr std::size_t kMostLinesPaired = 300;
constexpr double kDeviationsInErrorBar = 1.96;
constexpr double kBucketWidth = 1.07;  // a percentile may jump by this factor with no change
constexpr double kLeastShareOfRun = 0.01;

}  // namespace

std::optional<Growth> split_growth(const RunFigures& before, const RunFigures& after,
                                   MetricId metric, Figure figure) {
  const double old_calls = before.calls().value_or(before.library_calls).median;
  const double new_calls = after.calls().value_or(after.library_calls).median;
  if (old_calls == 0 || new_calls == 0) return std::nullopt;
  const double old_value = (before.*figure)[metric].median;
  const double more_calls = (new_calls - old_calls) * old_value / old_calls;
  return Growth{more_calls, (after.*figure)[metric].median - old_value - more_calls};
}

FunctionId busier_caller(const Comparison& comparison, FunctionId function) {
  std::pair<FunctionId, double> busiest{kNone, 0};
  for (const auto& caller : comparison.functions[function].added_calls) {
    if (caller.first != function && caller.second > busiest.second) busiest = caller;
  }
  return busiest.first;
}

bool is_sure_change(const Comparison& comparison, const ComparedFunction& function, MetricId metric,
                    Figure figure) {
  if (!function.before || !function.after) return true;
  const Spread& before = (*function.before.*figure)[metric];
  const Spread& after = (*function.after.*figure)[metric];
  const double change = std::abs(after.median - before.median);
  if (comparison.metrics[metric].is_exact()) return change > 0;

  const MetricId variance =
      comparison.metrics.find(profile::variance_of(comparison.metrics[metric].name));
  const auto error = [&](const RunFigures& figures, const ComparedSide& side) {
    const double of_one_run =
        metric == kRunning || metric == kElapsed
            ? (figure == &RunFigures::self ? figures.self_error_ns : figures.total_error_ns)
        : variance != kNone ? kDeviationsInErrorBar * std::sqrt((figures.*figure)[variance].median)
                            : 0;
    return of_one_run / std::sqrt(static_cast<double>(side.runs));
  };
  return (after.least > before.most || before.least > after.most) &&
         change > std::hypot(error(*function.before, comparison.before),
                             error(*function.after, comparison.after));
}

bool is_sure_percentile_change(const Comparison& comparison, const ComparedFunction& function,
                               std::size_t percentile) {
  if (!function.before || !function.after) return false;
  const std::optional<Spread>& before = function.before->percentiles[percentile];
  const std::optional<Spread>& after = function.after->percentiles[percentile];
  return before && after &&
         (after->least > kBucketWidth * before->most ||
          before->least > kBucketWidth * after->most) &&
         std::max(function.before->total[kElapsed].median,
                  function.after->total[kElapsed].median) >=
             kLeastShareOfRun * comparison.before.whole.total[kRunning].median;
}

// An edit moves the lines below it, so a site is known again by its value rather than its line.
// Equal values pair off first, and then the nearest.
std::vector<std::string> grown_lines(const RunFigures& before, const RunFigures& after,
                                     MetricId metric) {
  std::multiset<double, std::greater<>> old_values;
  for (const Site& site : before.sites) old_values.insert(site.values[metric]);
  std::vector<std::pair<double, std::string>> changed;
  for (const Site& site : after.sites) {
    const double value = site.values[metric];
    if (const auto old = old_values.find(value); old != old_values.end()) {
      old_values.erase(old);
    } else if (value > 0 && !site.line.empty()) {
      changed.emplace_back(value, site.line);
    }
  }
  std::ranges::sort(changed, std::greater{});
  changed.resize(std::min(changed.size(), kMostLinesPaired));
  std::vector<double> olds(old_values.begin(), old_values.end());
  olds.resize(std::min(olds.size(), kMostLinesPaired));

  std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
  for (std::size_t line = 0; line < changed.size(); ++line) {
    for (std::size_t old = 0; old < olds.size() && olds[old] > 0; ++old)
      pairs.emplace_back(std::abs(std::log(changed[line].first / olds[old])), line, old);
  }
  std::ranges::sort(pairs);
  std::vector<bool> is_paired(changed.size());
  for (const auto& [distance, line, old] : pairs) {
    if (is_paired[line] || olds[old] == 0) continue;
    is_paired[line] = true;
    changed[line].first -= std::exchange(olds[old], 0);
  }
  std::ranges::sort(changed, std::greater{});
  std::vector<std::string> lines;
  for (const auto& [growth, line] : changed) {
    if (growth > 0 && lines.size() < kLinesNamed && std::ranges::count(lines, line) == 0)
      lines.push_back(line);
  }
  return lines;
}

}  // namespace arcprof::analysis
