// What a profile measures. A metric is a figure that adds up, such as running time or calls. The
// trees keep one column of values for each, and every sum and output works on all columns alike.
// So a new measure is a new metric: the loader declares it and adds its counters, and nothing after
// that has to change.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/profile/model/ids.h"

namespace arcprof::profile {

enum class Unit : std::uint8_t { kNanoseconds, kCount, kBytes };

struct Metric {
  std::string name;
  Unit unit = Unit::kCount;
  bool sampled = false;   // it is an estimate wherever the tree says that a node rests on samples
  bool internal = false;  // it serves the analysis, and is never shown

  [[nodiscard]] bool is_time() const { return unit == Unit::kNanoseconds; }
  [[nodiscard]] bool is_exact() const { return !is_time() && !sampled; }
};

// Every list of metrics starts with these.
inline constexpr MetricId kRunning{0};
inline constexpr MetricId kWaiting{1};
inline constexpr MetricId kCalls{2};
inline constexpr MetricId kElapsed{3};  // running plus waiting; it is computed, never stored
inline constexpr MetricId kBlocked{4};  // this and the next are the two parts of waiting
inline constexpr MetricId kPreempted{5};
inline constexpr MetricId kRunningVariance{6};     // in ns squared, for error bars
inline constexpr MetricId kLibraryCallWaiting{7};  // the part of waiting in calls that may block
// The parts of blocked time whose kind is known. tools/analysis/views/wait_kinds.h presents them.
inline constexpr MetricId kLockWaiting{8};
inline constexpr MetricId kInputOutputWaiting{9};
inline constexpr MetricId kSleeping{10};
inline constexpr MetricId kIdle{11};
inline constexpr std::size_t kStandardMetrics = 12;

// The calls that a function makes into libraries. Only profiles that have counted them declare it.
inline constexpr char kLibraryCalls[] = "library-calls";

using MetricMap = List<MetricId, MetricId>;  // new ids by old ones

class Metrics : public List<MetricId, Metric> {
 public:
  Metrics();

  [[nodiscard]] MetricId find(std::string_view name) const;  // or kNone
  // A metric keeps the id that its name got first. Throws Error if its unit has changed.
  MetricId declare(const Metric& metric);
  MetricMap declare_all(const Metrics& others);
};

// One value for each metric. Those that were never added to are 0.
class Values {
 public:
  double operator[](MetricId metric) const {
    if (metric == kElapsed) return (*this)[kRunning] + (*this)[kWaiting];
    return metric < values_.size() ? values_[metric] : 0;
  }

  void add(MetricId metric, double value) {
    if (metric >= values_.size()) values_.resize(metric + 1);
    values_[metric] += value;
  }
  void add(const Values& others, double factor = 1) {
    for (const MetricId metric : others.metrics()) add(metric, factor * others.values_[metric]);
  }

  [[nodiscard]] IdRange<MetricId> metrics() const { return {0, values_.size()}; }

 private:
  llvm::SmallVector<double, kStandardMetrics> values_;
};

// One metric's values in any number of rows, all 0 at first. They are kept in pages, so that a
// metric which few rows have takes little memory.
template <typename Row>
class Column {
 public:
  [[nodiscard]] bool empty() const { return pages_.empty(); }

  double operator[](Row row) const {
    const std::size_t page = row / kPageRows;
    return page < pages_.size() && !pages_[page].empty() ? pages_[page][row % kPageRows] : 0;
  }

  void add(Row row, double value) {
    const std::size_t page = row / kPageRows;
    if (page >= pages_.size() || pages_[page].empty()) make_page(page);
    pages_[page][row % kPageRows] += value;
  }

  // Calls visit(row, value) for each value that is not 0, in order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t page = 0; page < pages_.size(); ++page) {
      std::size_t row = page * kPageRows;
      for (const double value : pages_[page]) {
        if (value != 0) visit(Row(row), value);
        ++row;
      }
    }
  }

 private:
  static constexpr std::size_t kPageRows = 128;

  [[gnu::noinline]] void make_page(std::size_t page) {
    if (page >= pages_.size()) pages_.resize(page + 1);
    pages_[page].resize(kPageRows);
  }

  std::vector<std::vector<double>> pages_;  // one is empty if all its rows are 0
};

// A table with a column for each metric.
template <typename Row>
class Columns {
 public:
  [[nodiscard]] const Column<Row>& column(MetricId metric) const {
    static const Column<Row> kZeros;
    return metric < columns_.size() ? columns_[metric] : kZeros;
  }

  Column<Row>& edit(MetricId metric) {
    if (metric >= columns_.size()) columns_.resize(metric + 1);
    return columns_[metric];
  }

  [[nodiscard]] double at(Row row, MetricId metric) const {
    return metric == kElapsed ? column(kRunning)[row] + column(kWaiting)[row] : column(metric)[row];
  }

  Values operator[](Row row) const {
    Values values;
    add_row_to(values, row);
    return values;
  }

  void add_row_to(Values& sum, Row row, double factor = 1) const {
    for (const MetricId metric : columns_.ids()) {
      if (const double value = columns_[metric][row]; value != 0) sum.add(metric, factor * value);
    }
  }

  void add(Row row, MetricId metric, double value) {
    if (value != 0 && metric != kElapsed) edit(metric).add(row, value);
  }

  void add(Row row, const Values& values) {
    for (const MetricId metric : values.metrics()) add(row, metric, values[metric]);
  }

  // Adds each row of `others` to the row that `row_of` names for it, unless that is none.
  template <typename OtherRow, typename RowOf>
  void add_all(const Columns<OtherRow>& others, RowOf row_of, double factor = 1) {
    for (const MetricId metric : others.metrics()) {
      Column<Row>& sums = edit(metric);
      others.column(metric).for_each([&](OtherRow other, double value) {
        if (const Row row = row_of(other); row != kNone) sums.add(row, factor * value);
      });
    }
  }

  // Calls visit(row, metric, value) for each value that is not 0, by metric and then by row.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const MetricId metric : columns_.ids())
      columns_[metric].for_each([&](Row row, double value) { visit(row, metric, value); });
  }

  // The metrics that some row has.
  [[nodiscard]] std::vector<MetricId> metrics() const {
    std::vector<MetricId> used;
    for (const MetricId metric : columns_.ids()) {
      if (!columns_[metric].empty()) used.push_back(metric);
    }
    return used;
  }

  void clear(MetricId metric) { edit(metric) = {}; }

  void renumber(const MetricMap& new_ids) {
    Columns old = std::exchange(*this, {});
    for (const MetricId metric : old.metrics()) edit(new_ids[metric]) = std::move(old.edit(metric));
  }

 private:
  List<MetricId, Column<Row>> columns_;
};

}  // namespace arcprof::profile
