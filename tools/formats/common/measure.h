// How the values of one metric are written as text.
#pragma once

#include <cstdint>
#include <string>

#include "tools/analysis/tree/sums.h"

namespace arcprof::formats {

using profile::MetricId;

// Three digits and a unit, such as "4.20ms".
std::string duration(double ns);

double percent(double part, double whole);

// The nearest whole number, saturating.
std::uint64_t whole_number(double value);

struct Measure {
  // With its unit: "4.20ms", "1200" or "1.50MB".
  [[nodiscard]] std::string brief(double value) const;
  // For a column under unit(). Seconds get as many decimals as suit the whole.
  [[nodiscard]] std::string plain(double value) const;
  [[nodiscard]] std::string unit() const { return metric.is_time() ? "seconds" : metric.name; }
  // Such as "running time" or "allocations".
  [[nodiscard]] std::string noun() const { return metric.name + (metric.is_time() ? " time" : ""); }
  [[nodiscard]] double share(double value) const { return percent(value, whole); }

  // "~" for an estimate, and "!" for calls that are too short for the clock.
  [[nodiscard]] std::string self_marks(const analysis::Tally& tally) const;
  [[nodiscard]] std::string total_marks(const analysis::Tally& tally) const;
  // Such as "+-12.0ms". Empty unless the error bar is over a tenth of the value.
  [[nodiscard]] std::string self_error(const analysis::Sum& sum) const;
  [[nodiscard]] std::string total_error(const analysis::Sum& sum) const;

  // The calls of a function that only samples saw are unknown, not 0.
  [[nodiscard]] bool knows_self(const analysis::Tally& tally) const {
    return id != profile::kCalls || tally.counted;
  }

  MetricId id;
  profile::Metric metric;
  double whole = 0;
  bool has_totals = true;  // see profile::has_paths()
};

}  // namespace arcprof::formats
