#include "tools/analysis/diff/scaling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tools/profile/model/work_metrics.h"

namespace arcprof::analysis {
namespace {

constexpr double kLeastSuperlinearExponent = 1.05;
constexpr double kWorstGoodError = 0.1;
constexpr double kLeastSizeRange = 3;
constexpr double kSteepestForecast = 20;  // an exponent; it keeps the sums finite

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

// A function that has no fit is taken to grow like the input. A poor fit is often a step, as when a
// cache fills, which would swamp all other forecasts. So it is held to its latest growth.
double forecast(const std::vector<double>& sizes, const Series& series) {
  double exponent = series.fit ? std::min(series.fit->exponent, kSteepestForecast) : 1;
  if (series.fit && series.fit->is_poor()) {
    exponent = std::min(exponent, std::log(series.values.back() / series.values.rbegin()[1]) /
                                      std::log(sizes.back() / sizes.rbegin()[1]));
  }
  return series.values.back() * std::pow(kForecastFactor, exponent);
}

bool all_have(const std::map<double, BuildRuns>& runs, std::string_view metric) {
  return std::ranges::all_of(runs,
                             [&](const auto& entry) { return entry.second.all_have(metric); });
}

// Adds one size's figures to the functions, which are those of `largest`.
void add_size(const BuildRuns& side, const BuildRuns& largest, Scaling& scaling) {
  const MetricId metric = side.metrics.find(scaling.metric.name);
  for (ScaledFunction& function : scaling.functions) {
    function.cost.values.push_back(0);
    function.calls.values.push_back(0);
  }
  for (const Match& match : match_sides(side, largest)) {
    if (match.after.empty()) continue;
    const auto median = [&](auto figure) {
      const auto sum = [&](const BuildRuns::Run& run) {
        double value = 0;
        for (const Id id : match.before)
          value += id < run.of_function.size() ? figure(run.of_function[id]) : 0;
        return value;
      };
      return side.spread_of(sum).median;
    };
    const double calls =
        median([](const Sum& sum) { return static_cast<double>(sum.calls + sum.library_calls); });
    ScaledFunction& function = scaling.functions[match.after.front()];
    function.calls.values.back() = calls;
    function.cost.values.back() =
        metric == kCalls ? calls : median([&](const Sum& sum) { return sum.self[metric]; });
  }
  double whole = 0;
  for (const ScaledFunction& function : scaling.functions) whole += function.cost.values.back();
  scaling.whole.values.push_back(metric == kCalls ? whole
                                                  : side.spread_of([&](const BuildRuns::Run& run) {
                                                          return run.whole.self[metric];
                                                        })
                                                        .median);
}

void share_out(Scaling& scaling) {
  double all_forecasts = 0;
  for (ScaledFunction& function : scaling.functions) {
    function.cost.fit = fit_power(scaling.sizes, function.cost.values);
    function.calls.fit = fit_power(scaling.sizes, function.calls.values);
    all_forecasts += forecast(scaling.sizes, function.cost);
  }
  for (ScaledFunction& function : scaling.functions) {
    if (function.cost.values.back() <= 0) continue;
    function.share = 100 * function.cost.values.back() / scaling.whole.values.back();
    function.forecast_share = 100 * forecast(scaling.sizes, function.cost) / all_forecasts;
  }
}

void add_warnings(const std::map<double, BuildRuns>& runs, Scaling& scaling) {
  for (const auto& [size, side] : runs) {
    for (const std::string& flaw : side.flaws)
      scaling.warnings.push_back(fmt::format("{} {}. Record it again.", side.path, flaw));
    if (side.commands.size() > 1) {
      scaling.warnings.push_back(fmt::format(
          "{} has runs of {} different commands, which are added up. Give each size its own "
          "ARCPROF_DIR.",
          side.path, side.commands.size()));
    }
  }
  if (scaling.sizes.back() < kLeastSizeRange * scaling.sizes.front()) {
    scaling.warnings.push_back(fmt::format(
        "The largest size is less than {} times the smallest, so the exponents are unsure. Spread "
        "the sizes further.",
        kLeastSizeRange));
  }
  if (!scaling.metric.is_exact()) {
    scaling.warnings.push_back(fmt::format(
        "The metric {} differs from run to run, and so do these exponents.", scaling.metric.name));
  }
}

}  // namespace

bool PowerFit::is_poor() const { return worst_error > kWorstGoodError; }
bool PowerFit::is_superlinear() const { return exponent >= kLeastSuperlinearExponent; }

std::optional<PowerFit> fit_power(const std::vector<double>& sizes,
                                  const std::vector<double>& values) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (std::size_t index = sizes.size(); index > 0 && values[index - 1] > 0; --index) {
    xs.push_back(std::log(sizes[index - 1]));
    ys.push_back(std::log(values[index - 1]));
  }
  if (xs.size() < kLeastSizes) return std::nullopt;
  const double x_mean = mean_of(xs);
  const double y_mean = mean_of(ys);
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (std::size_t index = 0; index < xs.size(); ++index) {
    xx += (xs[index] - x_mean) * (xs[index] - x_mean);
    xy += (xs[index] - x_mean) * (ys[index] - y_mean);
    yy += (ys[index] - y_mean) * (ys[index] - y_mean);
  }
  if (xx == 0) return std::nullopt;
  const bool is_constant = std::ranges::min(ys) == std::ranges::max(ys);
  PowerFit fit{.exponent = is_constant ? 0 : xy / xx};
  fit.factor = std::exp(y_mean - fit.exponent * x_mean);
  fit.r_squared = is_constant ? 1 : xy * xy / (xx * yy);
  for (std::size_t index = 0; index < xs.size(); ++index) {
    const double residual = ys[index] - y_mean - fit.exponent * (xs[index] - x_mean);
    fit.worst_error = std::max(fit.worst_error, std::abs(std::expm1(residual)));
  }
  return fit;
}

Scaling fit_scaling(const std::map<double, BuildRuns>& runs, const std::string& metric,
                    NameLength length) {
  const BuildRuns& largest = runs.rbegin()->second;
  const std::string_view fitted = !metric.empty()                  ? std::string_view(metric)
                                  : all_have(runs, profile::kWork) ? profile::kWork
                                                                   : "calls";
  Scaling scaling{.sizes = {},
                  .metric = largest.metrics[largest.metrics.find(fitted)],
                  .whole = {},
                  .functions = {},
                  .warnings = {}};
  std::vector<std::string> names = name_built_functions(largest.functions, length);
  for (Id id = 0; id < names.size(); ++id)
    scaling.functions.push_back({std::move(names[id]), largest.functions[id], {}, {}});
  for (const auto& [size, side] : runs) {
    scaling.sizes.push_back(size);
    add_size(side, largest, scaling);
  }
  std::erase_if(scaling.functions, [](const ScaledFunction& function) {
    return function.series().values.back() <= 0;
  });
  scaling.whole.fit = fit_power(scaling.sizes, scaling.whole.values);
  share_out(scaling);
  std::ranges::sort(scaling.functions, {}, [&](const ScaledFunction& function) {
    return std::tuple(!function.is_superlinear(), -function.forecast_share.value_or(0),
                      -forecast(scaling.sizes, function.calls),
                      std::tie(function.name, function.built.object));
  });
  add_warnings(runs, scaling);
  return scaling;
}

}  // namespace arcprof::analysis
