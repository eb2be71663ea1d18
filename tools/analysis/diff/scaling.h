// How each function's cost grows with the size of the input. docs/scaling.md explains the method.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/analysis/diff/build_runs.h"

namespace arcprof::analysis {

inline constexpr std::size_t kLeastSizes = 3;
inline constexpr double kForecastFactor = 10;  // times the largest size

// value = factor * size ^ exponent, by least squares on the logarithms.
struct PowerFit {
  double exponent = 0;
  double factor = 0;
  double r_squared = 1;
  double worst_error = 0;  // the largest distance of a value from the curve, as a part of it

  [[nodiscard]] bool is_poor() const;
  [[nodiscard]] bool is_superlinear() const;
};

// None unless the last kLeastSizes values are above 0. The sizes rise.
std::optional<PowerFit> fit_power(const std::vector<double>& sizes,
                                  const std::vector<double>& values);

struct Series {
  std::vector<double> values;  // by size
  std::optional<PowerFit> fit{};
};

struct ScaledFunction {
  std::string name;  // distinct within its object
  BuiltFunction built;
  Series cost;   // its self value of the metric
  Series calls;  // library calls too
  // Percentages of all functions' cost. None if it has no cost, as a library's function has no
  // work.
  std::optional<double> share{};           // at the largest size
  std::optional<double> forecast_share{};  // at kForecastFactor times that

  // That of its cost, or else of its calls.
  [[nodiscard]] const Series& series() const { return cost.values.back() > 0 ? cost : calls; }
  [[nodiscard]] bool is_superlinear() const {
    return series().fit && series().fit.value_or(PowerFit()).is_superlinear();
  }
};

struct Scaling {
  std::vector<double> sizes;  // rising
  profile::Metric metric;
  Series whole;
  // Those that ran at the largest size: the superlinear ones first, each group by forecast share.
  std::vector<ScaledFunction> functions;
  std::vector<std::string> warnings;
};

// Takes at least kLeastSizes different sizes. Without a metric it fits work, or failing that calls.
Scaling fit_scaling(const std::map<double, BuildRuns>& runs, const std::string& metric,
                    NameLength length);

}  // namespace arcprof::analysis
