#include "tools/analysis/diff/regression_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "tools/profile/model/heap_metrics.h"
#include "tools/profile/model/work_metrics.h"

namespace arcprof::analysis {
namespace {

// Among thousands of functions, some small one always seems slower by chance.
constexpr double kNotableShare = 0.01;
constexpr double kNotableNs = 1e6;
constexpr double kSamplingDeviations = 3;
constexpr double kCountingDeviations = 4;
constexpr double kHotShare = 0.05;
// Work has no noise, so only a function that is next to nothing is spared.
constexpr double kNotableWorkShare = 1e-4;
constexpr double kNotableWork = 1e5;

bool exceeds(double before, double after, double percent) {
  return (after - before) * 100 > before * percent;
}

void add(Spread& sum, const Spread& more) {
  sum = {sum.least + more.least, sum.median + more.median, sum.most + more.most};
}

void weigh_calls(const Regression& change, Verdict& verdict) {
  if (exceeds(change.before.most, change.after.least, verdict.percent)) {
    verdict.regressions.push_back(change);
  } else if (exceeds(change.before.median, change.after.median, verdict.percent)) {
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

// How far the median must rise to stand out from the runs' spread. Noise only ever adds time, so
// the faster half of the runs says how far a figure wanders.
double spread_to_clear(const Spread& before, const Spread& after) {
  return before.most - before.median + after.median - after.least +
         std::max(before.median - before.least, after.median - after.least);
}

double least_notable_ns(const Comparison& comparison, MetricId metric, const RunFigures& before,
                        const RunFigures& after) {
  const double interval_ns =
      std::max(comparison.before.sample_interval_ns, comparison.after.sample_interval_ns);
  const double sampled_ns = before.total[kRunning].median + after.total[kRunning].median;
  const double sampling_ns = before.estimated || after.estimated
                                 ? kSamplingDeviations * std::sqrt(sampled_ns * interval_ns)
                                 : 0;
  return std::max(
      {kNotableNs, kNotableShare * comparison.before.whole.total[metric].median, sampling_ns});
}

// Returns the least growth that would have counted, in percent; infinity if it took no time.
double weigh_times(const Comparison& comparison, const std::vector<MetricId>& metrics,
                   FunctionId function, const RunFigures& before, const RunFigures& after,
                   Verdict& verdict) {
  double reach = INFINITY;
  std::optional<Regression> undecided;
  for (const MetricId metric : metrics) {
    Regression change{metric, function, before.total[metric], after.total[metric]};
    const double growth_ns = change.after.median - change.before.median;
    const double notable_ns = least_notable_ns(comparison, metric, before, after);
    const double spread_ns = spread_to_clear(change.before, change.after);
    if (change.before.median > 0)
      reach = std::min(reach, 100 * std::max(notable_ns, spread_ns) / change.before.median);
    if (!exceeds(change.before.median, change.after.median, verdict.percent) ||
        growth_ns < notable_ns) {
      continue;
    }
    if (growth_ns > spread_ns) {
      if (function != kNone)
        change.growth = split_growth(before, after, metric, &RunFigures::total);
      verdict.regressions.push_back(change);
      return 0;
    }
    if (!undecided) undecided = change;
  }
  if (undecided) verdict.undecided.push_back(*undecided);
  return std::max(reach, verdict.percent);
}

Verdict judge_times(const Comparison& comparison, const std::vector<MetricId>& metrics,
                    double percent) {
  Verdict verdict{Verdict::Gate::kFailTime, percent, comparison.obstacles};
  verdict.obstacles.insert(verdict.obstacles.end(), comparison.time_obstacles.begin(),
                           comparison.time_obstacles.end());
  if (!verdict.obstacles.empty()) return verdict;
  const RunFigures& whole = comparison.before.whole;
  std::vector<double> hot;
  for (const FunctionId id : comparison.functions.ids()) {
    const ComparedFunction& function = comparison.functions[id];
    if (!function.before || !function.after) continue;
    const double reach =
        weigh_times(comparison, metrics, id, *function.before, *function.after, verdict);
    if (function.before->self[metrics.back()].median >
        kHotShare * whole.total[metrics.back()].median)
      hot.push_back(reach);
  }
  // Its callers have grown with it, so the function that grew most in itself is the likely cause.
  std::ranges::sort(verdict.regressions, {}, [&](const Regression& change) {
    const ComparedFunction& function = comparison.functions[change.function];
    const auto self = [&](const std::optional<RunFigures>& figures) {
      return figures ? figures->self[change.metric].median : 0;
    };
    return std::pair(self(function.before) - self(function.after), change.function);
  });
  const double reach =
      weigh_times(comparison, metrics, kNone, whole, comparison.after.whole, verdict);
  std::ranges::sort(hot);
  if (std::isfinite(reach)) verdict.reach = {reach, hot.empty() ? 0 : hot[hot.size() / 2]};
  return verdict;
}

Verdict judge_percentile(const Comparison& comparison, const Percentile& percentile,
                         double percent) {
  Verdict verdict{Verdict::Gate::kFailMetric, percent, comparison.obstacles};
  verdict.obstacles.insert(verdict.obstacles.end(), comparison.time_obstacles.begin(),
                           comparison.time_obstacles.end());
  if (!verdict.obstacles.empty()) return verdict;
  const auto index = static_cast<std::size_t>(&percentile - kPercentiles.data());
  bool is_known = false;
  for (const FunctionId id : comparison.functions.ids()) {
    const ComparedFunction& function = comparison.functions[id];
    if (!function.before || !function.after) continue;
    const std::optional<Spread>& before = function.before->percentiles[index];
    const std::optional<Spread>& after = function.after->percentiles[index];
    is_known |= before && after;
    if (!before || !after || !exceeds(before->median, after->median, percent) ||
        !is_sure_percentile_change(comparison, function, index)) {
      continue;
    }
    const bool stands_out = after->median - before->median > spread_to_clear(*before, *after);
    (stands_out ? verdict.regressions : verdict.undecided)
        .push_back({.metric = kElapsed,
                    .function = id,
                    .before = *before,
                    .after = *after,
                    .percentile = &percentile});
  }
  std::ranges::sort(verdict.regressions, {}, [](const Regression& change) {
    return std::pair(change.before.median / change.after.median, change.function);
  });
  if (!is_known) {
    verdict.obstacles.push_back(fmt::format(
        "No function has a {} in every run of both sides. Give each side one command line, make "
        "more calls, or name the function in ARCPROF_TIME.",
        percentile.name));
  }
  return verdict;
}

std::vector<std::string> sides_without(const Comparison& comparison, const std::string& metric) {
  std::vector<std::string> sentences;
  for (const ComparedSide* side : {&comparison.before, &comparison.after}) {
    if (side->metrics.contains(metric)) continue;
    sentences.push_back(fmt::format("{} has a run without the metric '{}'; all its runs have {}.{}",
                                    side->path, metric, fmt::join(side->metrics, ", "),
                                    profile::how_to_record(metric)));
  }
  return sentences;
}

// Judges a count, or a number of bytes.
class CountJudge {
 public:
  CountJudge(const Comparison& comparison, MetricId metric, double percent)
      : comparison_(comparison),
        metric_(metric),
        variance_(comparison.metrics.find(profile::variance_of(comparison.metrics[metric].name))),
        verdict_{Verdict::Gate::kFailMetric, percent, comparison.obstacles} {}

  Verdict run() && {
    if (!verdict_.obstacles.empty()) return verdict_;
    for (const FunctionId id : comparison_.functions.ids()) weigh(id);
    // The whole is exact even where its parts are sampled.
    const Regression whole{metric_,
                           kNone,
                           comparison_.before.whole.total[metric_],
                           comparison_.after.whole.total[metric_],
                           false,
                           /*is_total=*/true};
    const bool whole_grew = is_too_much(whole.before, growth(whole.before, whole.after));
    // A lower peak may fall at another moment, when other functions hold the memory.
    const bool only_whole = comparison_.metrics[metric_].name == profile::kPeakBytes;
    if (!whole_grew && (only_whole || (own_.empty() && totals_.empty()))) {
      if (is_too_much(whole.before, whole.after.median - whole.before.most))
        verdict_.undecided.push_back(whole);
      return verdict_;
    }
    // A caller's total only repeats the news.
    const bool needs_totals = own_.empty() && !whole_grew;
    own_.insert(own_.end(), fresh_.begin(), fresh_.end());
    add_largest_first(own_);
    if (needs_totals) add_largest_first(totals_);
    if (whole_grew) verdict_.regressions.push_back(whole);
    return verdict_;
  }

 private:
  static double growth(const Spread& before, const Spread& after) {
    return after.least - before.most;
  }

  // What the runs' spread and sampling cannot explain; else 0.
  [[nodiscard]] double sure_growth(const RunFigures& before, const RunFigures& after,
                                   Figure figure) const {
    const double grown = growth((before.*figure)[metric_], (after.*figure)[metric_]);
    if (variance_ == kNone) return grown;
    const double variance = (before.*figure)[variance_].most + (after.*figure)[variance_].most;
    return grown > kCountingDeviations * std::sqrt(variance) ? grown : 0;
  }

  [[nodiscard]] bool is_too_much(const Spread& before, double grown) const {
    // One more allocation at the start-up is no regression of 100%.
    const double whole = comparison_.before.whole.total[metric_].most;
    double least = kNotableShare * whole;
    if (comparison_.metrics[metric_].name == profile::kWork)
      least = std::min(least, std::max(kNotableWorkShare * whole, kNotableWork));
    const double base = std::max(before.most, least);
    return grown >= 0.5 && exceeds(base, base + grown, verdict_.percent);
  }

  void weigh(FunctionId id) {
    const ComparedFunction& function = comparison_.functions[id];
    if (!function.after) return;
    const RunFigures& after = *function.after;
    if (!function.before) {
      if (is_too_much({}, after.own[metric_].least))
        fresh_.push_back(
            {metric_, id, {}, after.own[metric_], true, false, grown_lines({}, after, metric_)});
      return;
    }
    const RunFigures& before = *function.before;
    const double in_total = sure_growth(before, after, &RunFigures::total);
    // Inlining moves a callee's share into the function, and leaves its total as it was.
    const double in_own = std::min(sure_growth(before, after, &RunFigures::own), in_total);
    if (is_too_much(before.own[metric_], in_own)) {
      own_.push_back({metric_, id, before.own[metric_], after.own[metric_], false, false,
                      grown_lines(before, after, metric_),
                      split_growth(before, after, metric_, &RunFigures::own)});
    } else if (is_too_much(before.total[metric_], in_total) &&
               !is_standard_function(function.symbol)) {
      totals_.push_back({metric_, id, before.total[metric_], after.total[metric_], false, true});
    }
  }

  void add_largest_first(std::vector<Regression>& changes) {
    std::ranges::sort(changes, {}, [](const Regression& change) {
      return std::pair(change.before.median - change.after.median, change.function);
    });
    verdict_.regressions.insert(verdict_.regressions.end(), changes.begin(), changes.end());
  }

  const Comparison& comparison_;
  MetricId metric_;
  MetricId variance_;
  Verdict verdict_;
  std::vector<Regression> own_;
  std::vector<Regression> totals_;
  std::vector<Regression> fresh_;  // of functions that only the new build has
};

}  // namespace

const Percentile* find_percentile(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kPercentiles, [&](const Percentile& each) { return name == each.name || name == each.key; });
  return found != kPercentiles.end() ? found : nullptr;
}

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
  return judge_times(comparison, {kElapsed, kRunning}, percent);
}

Verdict judge_metric(const Comparison& comparison, const std::string& metric, double percent) {
  const MetricId id = comparison.metrics.find(metric);
  std::vector<std::string> lacking = sides_without(comparison, metric);
  const Percentile* percentile = find_percentile(metric);
  Verdict verdict = percentile != nullptr ? judge_percentile(comparison, *percentile, percent)
                    : id == kCalls        ? judge_calls(comparison, percent)
                    : id == kElapsed      ? judge_time(comparison, percent)
                    : !lacking.empty()    ? Verdict{{}, percent, std::move(lacking)}
                    : comparison.metrics[id].is_time() ? judge_times(comparison, {id}, percent)
                                                       : CountJudge(comparison, id, percent).run();
  verdict.gate = Verdict::Gate::kFailMetric;
  verdict.metric = metric;
  return verdict;
}

}  // namespace arcprof::analysis
