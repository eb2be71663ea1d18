#include "tools/formats/common/measure.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace arcprof::formats {
namespace {

constexpr double kNotableError = 0.1;

// Each unit is a thousand of the one before.
std::string three_digits(double value, std::initializer_list<const char*> units) {
  if (value <= 0) return "0";
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const int decimals = static_cast<int>(value < 99.95) + static_cast<int>(value < 9.995);
  return fmt::format("{:.{}f}{}", value, decimals, *unit);
}

std::string marks_of(const profile::Metric& metric, const analysis::Tally& tally, bool estimated) {
  if (!metric.sampled) return "";
  return std::string(metric.is_time() && tally.below_resolution() ? "!" : "") +
         (estimated ? "~" : "");
}

// Waiting is measured, so elapsed time has the error bar of running time.
std::string error_of(MetricId metric, const profile::Values& values, double error_ns) {
  const bool applies = metric == profile::kRunning || metric == profile::kElapsed;
  return applies && error_ns > kNotableError * values[metric] ? "+-" + duration(error_ns) : "";
}

}  // namespace

std::string duration(double ns) { return three_digits(ns, {"ns", "us", "ms", "s"}); }

double percent(double part, double whole) { return whole > 0 && part > 0 ? 100 * part / whole : 0; }

std::uint64_t whole_number(double value) {
  constexpr double kLargest = 0x1p62;
  return value > 0 ? static_cast<std::uint64_t>(std::llround(std::min(value, kLargest))) : 0;
}

std::string Measure::brief(double value) const {
  if (metric.is_time()) return duration(value);
  if (metric.unit == profile::Unit::kBytes) return three_digits(value, {"B", "kB", "MB", "GB"});
  return value >= 100 || value == std::round(value) ? plain(value) : three_digits(value, {""});
}

std::string Measure::plain(double value) const {
  if (!metric.is_time()) return std::to_string(whole_number(value));
  // The last digit is at most a thousandth of the whole.
  int decimals = 2;
  for (double step_ns = 1e7; decimals < 9 && step_ns * 1000 > whole; step_ns /= 10) ++decimals;
  return fmt::format("{:.{}f}", value > 0 ? value / 1e9 : 0.0, decimals);
}

std::string Measure::self_marks(const analysis::Tally& tally) const {
  return marks_of(metric, tally, tally.self_estimated);
}

std::string Measure::total_marks(const analysis::Tally& tally) const {
  return (tally.hides_tail_call ? ">" : "") + marks_of(metric, tally, tally.total_estimated);
}

std::string Measure::self_error(const analysis::Sum& sum) const {
  return error_of(id, sum.self, sum.self_error_ns);
}

std::string Measure::total_error(const analysis::Sum& sum) const {
  return error_of(id, sum.total, sum.total_error_ns);
}

}  // namespace arcprof::formats
