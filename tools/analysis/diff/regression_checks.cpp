#include "tools/analysis/diff/regression_checks.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace arcprof::analysis {
namespace {

// Among thousands of functions, some small one always seems slower by chance.
constexpr double kNotableShare = 0.01;
constexpr double kNotableNs = 1e6;
constexpr double kSamplingDeviations = 3;

bool exceeds(double before, double after, double percent) {
  return (after - before) * 100 > before * percent;
}

void add(Spread& sum, const Spread& more) {
  sum = {sum.least + more.least, sum.median + more.median, sum.most + more.most};
}

void weigh_calls(const Regression& change, Verdict& verdict) {
  if (exceeds(change.before.most, change.after.least, verdict.percent)) {
    verdict.regressions.push_back(change);
  } else if (exceeds(change.before.median, change.after.most, verdict.percent) &&
             change.after.most > change.before.most) {
    verdict.undecided.push_back(change);
  }
}

// A new function has no count to grow from, and may be an old one renamed. So together they are
// held against the vanished ones and the whole.
void weigh_new_calls(const Comparison& comparison, Verdict& verdict) {
  std::vector<Regression> fresh;
  Spread gained;
  Spread lost;
  for (const FunctionId id : comparison.functions.ids()) {
    const ComparedFunction& function = comparison.functions[id];
    const std::optional<Spread> before = function.before.value_or(RunFigures{}).calls();
    const std::optional<Spread> after = function.after.value_or(RunFigures{}).calls();
    if (before && !function.after) add(lost, *before);
    if (!after || after->most == 0 || (before && before->most > 0)) continue;
    add(gained, *after);
    fresh.push_back({kCalls, id, {}, *after, /*is_new=*/true});
  }
  const double whole = comparison.before.whole.calls()->most;
  if (!exceeds(whole, whole + gained.least - lost.most, verdict.percent)) return;
  verdict.regressions.insert(verdict.regressions.end(), fresh.begin(), fresh.end());
}

// Noise only ever adds time, so the faster half of the runs says how far a figure wanders.
bool is_beyond_spread(const Spread& before, const Spread& after) {
  return after.least - before.most >
         std::max(before.median - before.least, after.median - after.least);
}

void weigh_times(const Comparison& comparison, FunctionId function, const RunFigures& before,
                 const RunFigures& after, Verdict& verdict) {
  const double interval_ns =
      std::max(comparison.before.sample_interval_ns, comparison.after.sample_interval_ns);
  const double sampled_ns = before.total[kRunning].median + after.total[kRunning].median;
  const double sampling_ns = before.estimated || after.estimated
                                 ? kSamplingDeviations * std::sqrt(sampled_ns * interval_ns)
                                 : 0;
  std::optional<Regression> undecided;
  for (const MetricId metric : {kElapsed, kRunning}) {
    const Regression change{metric, function, before.total[metric], after.total[metric]};
    const double growth_ns = change.after.median - change.before.median;
    const double whole_ns = comparison.before.whole.total[metric].median;
    if (!exceeds(change.before.median, change.after.median, verdict.percent) ||
        growth_ns < std::max({kNotableNs, kNotableShare * whole_ns, sampling_ns})) {
      continue;
    }
    if (is_beyond_spread(change.before, change.after)) return verdict.regressions.push_back(change);
    if (!undecided) undecided = change;
  }
  if (undecided) verdict.undecided.push_back(*undecided);
}

}  // namespace

Verdict judge_calls(const Comparison& comparison, double percent) {
  Verdict verdict{Verdict::Gate::kFailCalls, percent, comparison.obstacles};
  for (const ComparedSide* side : {&comparison.before, &comparison.after}) {
    if (side->whole.calls()->least == 0) {
      verdict.obstacles.push_back(side->path +
                                  " has a run with no counted call. Build with the plugin.");
    }
  }
  if (!verdict.obstacles.empty()) return verdict;
  for (const FunctionId id : comparison.functions.ids()) {
    const ComparedFunction& function = comparison.functions[id];
    if (!function.before || !function.after) continue;
    const std::optional<Spread> before = function.before->calls();
    const std::optional<Spread> after = function.after->calls();
    if (before && before->most > 0 && after) weigh_calls({kCalls, id, *before, *after}, verdict);
  }
  weigh_new_calls(comparison, verdict);
  std::ranges::sort(verdict.regressions, {}, [](const Regression& change) {
    return std::pair(change.before.median - change.after.median, change.function);
  });
  return verdict;
}

Verdict judge_time(const Comparison& comparison, double percent) {
  Verdict verdict{Verdict::Gate::kFailTime, percent, comparison.obstacles};
  verdict.obstacles.insert(verdict.obstacles.end(), comparison.time_obstacles.begin(),
                           comparison.time_obstacles.end());
  if (!verdict.obstacles.empty()) return verdict;
  for (const FunctionId id : comparison.functions.ids()) {
    const ComparedFunction& function = comparison.functions[id];
    if (function.before && function.after)
      weigh_times(comparison, id, *function.before, *function.after, verdict);
  }
  weigh_times(comparison, kNone, comparison.before.whole, comparison.after.whole, verdict);
  return verdict;
}

}  // namespace arcprof::analysis
