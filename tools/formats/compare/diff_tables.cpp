#include "tools/formats/compare/diff_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "tools/analysis/diff/growth.h"
#include "tools/formats/common/text.h"
#include "tools/profile/model/work_metrics.h"

namespace arcprof::formats {
namespace {

using analysis::ComparedFunction;
using analysis::ComparedSide;
using analysis::Comparison;
using analysis::Figure;
using analysis::RunFigures;
using analysis::Spread;

constexpr double kNotableChange = 0.005;  // of the whole
constexpr double kNotableChangeNs = 250e3;
constexpr std::size_t kLongestSideCommand = 200;
constexpr MetricId kLatency = kNone;  // stands for the percentiles, which are no metric

std::string change(double before, double after) {
  if (std::abs(after - before) < 0.25) return "same";  // of a call or a nanosecond
  if (before == 0) return "from 0";
  if (after >= 10 * before) return fmt::format("x{:.0f}", after / before);
  const double grown = 100 * (after - before) / before;
  return std::abs(grown) < 0.1 ? fmt::format("{:+.1g}%", grown) : fmt::format("{:+.1f}%", grown);
}

std::string describe(const ComparedSide& side) {
  std::string command = side.commands.front().substr(0, kLongestSideCommand);
  if (side.commands.front().size() > kLongestSideCommand) command += "...";
  if (side.commands.size() > 1)
    command += " and " + count_of(side.commands.size() - 1, "more command", "more commands");
  if (!side.compilers.empty()) command += ", built by " + side.compilers;
  return fmt::format("{}, {} of {}", side.path, count_of(side.runs, "run", "runs"), command);
}

class DiffTables {
 public:
  DiffTables(const Comparison& comparison, const std::vector<analysis::Verdict>& verdicts,
             std::size_t top)
      : comparison_(comparison), top_(top) {
    for (const analysis::Verdict& verdict : verdicts) {
      for (const analysis::Regression& regression : verdict.regressions)
        tripped_.emplace_back(regression.percentile != nullptr ? kLatency : regression.metric,
                              regression.function);
    }
  }

  std::vector<DiffTable> run() && {
    std::vector<MetricId> metrics;
    const auto want = [&](MetricId metric) {
      if (std::ranges::count(metrics, metric) == 0) metrics.push_back(metric);
    };
    for (const auto& [metric, function] : tripped_) want(metric);
    const MetricId work = comparison_.metrics.find(profile::kWork);
    if (std::ranges::count(comparison_.shown, work) != 0) want(work);
    want(kCalls);
    want(comparison_.metric);
    want(kLatency);
    for (const MetricId metric : metrics)
      metric == kCalls ? add_calls() : metric == kLatency ? add_percentiles() : add_changes(metric);
    add_one_side("New functions:", &ComparedFunction::after, &ComparedFunction::before, metrics[0]);
    add_one_side("Vanished functions:", &ComparedFunction::before, &ComparedFunction::after,
                 metrics[0]);
    return std::move(tables_);
  }

 private:
  using Side = std::optional<RunFigures> ComparedFunction::*;
  struct Entry {
    const ComparedFunction* function;
    const RunFigures* before;
    const RunFigures* after;
    std::size_t place_in_gates;  // their number if it has tripped none

    [[nodiscard]] double growth(MetricId metric, Figure figure) const {
      return (after->*figure)[metric].median - (before->*figure)[metric].median;
    }
  };

  [[nodiscard]] Measure measure_of(MetricId metric) const {
    return {metric, comparison_.metrics[metric]};
  }

  [[nodiscard]] std::size_t place_in_gates(MetricId metric, FunctionId function) const {
    return std::ranges::find(tripped_, std::pair(metric, function)) - tripped_.begin();
  }

  // Of the functions that both sides have.
  [[nodiscard]] std::vector<Entry> select(MetricId metric,
                                          const std::function<bool(const Entry&)>& wanted) const {
    std::vector<Entry> chosen;
    for (const FunctionId id : comparison_.functions.ids()) {
      const ComparedFunction& function = comparison_.functions[id];
      if (!function.before || !function.after) continue;
      const Entry entry{&function, &*function.before, &*function.after, place_in_gates(metric, id)};
      if (entry.place_in_gates < tripped_.size() || wanted(entry)) chosen.push_back(entry);
    }
    const MetricId key = metric != kLatency ? metric : kElapsed;
    std::ranges::sort(chosen, {}, [&](const Entry& entry) {
      const bool is_sure = is_notable(entry, key, &RunFigures::self);
      return std::tuple(entry.place_in_gates,
                        is_sure ? -std::abs(entry.growth(key, &RunFigures::self)) : 0,
                        -std::abs(entry.growth(key, &RunFigures::total)), entry.function);
    });
    return chosen;
  }

  void add_table(DiffTable table, const std::vector<Entry>& entries,
                 const std::function<Table::Row(const Entry&)>& figures) {
    table.columns.insert(table.columns.begin(), {"", "gate"});
    table.columns.insert(table.columns.end(), {{"", "object", kLeft, 5}, {"", "name", kLeft}});
    table.functions = entries.size();
    bool estimated = false;
    for (std::size_t index = 0; index < std::min(entries.size(), top_); ++index) {
      const Entry& entry = entries[index];
      Table::Row row = figures(entry);
      estimated |= std::ranges::any_of(row, [](const auto& cell) { return cell.starts_with('~'); });
      row.insert(row.begin(), entry.place_in_gates < tripped_.size() ? "FAILED" : "");
      row.insert(row.end(), {printable(entry.function->object), printable(entry.function->name)});
      table.rows.push_back(std::move(row));
    }
    if (estimated) table.legend += "  ~ estimated from samples";
    tables_.push_back(std::move(table));
  }

  static std::string cell(const Measure& measure, const RunFigures& figures, Figure figure) {
    return (figures.estimated && measure.metric.sampled ? "~" : "") +
           measure.brief((figures.*figure)[measure.id].median);
  }

  static std::string calls_of(const RunFigures& figures) {
    return figures.counted ? fmt::format("{:.0f}", figures.self[kCalls].median) : "?";
  }

  void add_calls() {
    const std::vector<Entry> changed = select(kCalls, [](const Entry& entry) {
      return entry.before->counted && entry.after->counted &&
             entry.growth(kCalls, &RunFigures::self) != 0;
    });
    if (changed.empty())
      return tables_.push_back({"No function that both sides count has changed its calls."});
    add_table(
        {"Changed calls:", "", {{"", "old"}, {"", "new"}, {"", "more", kRight, 6}, {"", "change"}}},
        changed, [](const Entry& entry) -> Table::Row {
          return {calls_of(*entry.before), calls_of(*entry.after),
                  fmt::format("{:+.0f}", entry.growth(kCalls, &RunFigures::self)),
                  change(entry.before->self[kCalls].median, entry.after->self[kCalls].median)};
        });
  }

  // Times wander from run to run, so a small change in one says nothing.
  [[nodiscard]] bool is_notable(const Entry& entry, MetricId metric, Figure figure) const {
    const profile::Metric& kind = comparison_.metrics[metric];
    const MetricId scale = kind.is_time() ? kRunning : metric;
    const double whole = std::max(comparison_.before.whole.total[scale].median,
                                  comparison_.after.whole.total[scale].median);
    const double least = std::max(kNotableChange * whole, kind.is_time() ? kNotableChangeNs : 0);
    return (kind.is_exact() || std::abs(entry.growth(metric, figure)) > least) &&
           is_sure_change(comparison_, *entry.function, metric, figure);
  }

  void add_changes(MetricId metric) {
    const Measure measure = measure_of(metric);
    const std::vector<Entry> changed = select(metric, [&](const Entry& entry) {
      return is_notable(entry, metric, &RunFigures::self) ||
             is_notable(entry, metric, &RunFigures::total);
    });
    if (changed.empty()) {
      return tables_.push_back(
          {fmt::format("No function that both sides have has changed its {}{}.", measure.noun(),
                       measure.metric.is_exact() ? "" : " by more than the noise")});
    }
    const bool single = std::min(comparison_.before.runs, comparison_.after.runs) == 1;
    const std::string& name = measure.metric.name;
    add_table({metric == kElapsed ? "Changed times, waiting included:"
                                  : "Changed " + measure.noun() + ":",
               !single                     ? "  medians"
               : measure.metric.is_exact() ? ""
                                           : "  from one run, so the machine's noise is included",
               {{name, "self old", kRight, 3},
                {name, "self new"},
                {"self", "change"},
                {"from more", "calls", kRight, 1},
                {"from dearer", "calls", kRight, 2},
                {name, "total old", kRight, 7},
                {name, "total new", kRight, 6},
                {"total", "change"},
                {"", "line", kLeft, 4}}},
              changed, [&](const Entry& entry) { return changes_of(entry, measure); });
  }

  [[nodiscard]] Table::Row changes_of(const Entry& entry, const Measure& measure) const {
    const MetricId metric = measure.id;
    Table::Row row;
    for (const Figure figure : {&RunFigures::self, &RunFigures::total}) {
      const bool is_sure = is_notable(entry, metric, figure);
      row.insert(
          row.end(),
          {cell(measure, *entry.before, figure), cell(measure, *entry.after, figure),
           is_sure || measure.metric.is_exact() ? change((entry.before->*figure)[metric].median,
                                                         (entry.after->*figure)[metric].median)
                                                : "noise"});
      if (figure != &RunFigures::self) continue;
      const auto growth =
          is_sure ? split_growth(*entry.before, *entry.after, metric) : std::nullopt;
      row.push_back(growth ? with_sign(growth->more_calls, measure) : "");
      row.push_back(growth ? with_sign(growth->dearer_calls, measure) : "");
    }
    const std::vector<std::string> lines = metric >= profile::kStandardMetrics
                                               ? grown_lines(*entry.before, *entry.after, metric)
                                               : std::vector<std::string>();
    row.push_back(lines.empty() ? "" : printable(lines.front()));
    return row;
  }

  // One run has no spread, and its percentiles change by chance.
  void add_percentiles() {
    if (std::min(comparison_.before.runs, comparison_.after.runs) == 1 &&
        comparison_.metric != kElapsed) {
      return;
    }
    const auto is_sure = [&](const Entry& entry, std::size_t index) {
      return is_sure_percentile_change(comparison_, *entry.function, index);
    };
    const std::vector<Entry> changed = select(kLatency, [&](const Entry& entry) {
      for (std::size_t index = 0; index < analysis::kPercentiles.size(); ++index) {
        if (is_sure(entry, index)) return true;
      }
      return false;
    });
    if (changed.empty()) return;
    DiffTable table{"Changed latency:", "  percentiles of one call's time, waiting included"};
    for (const analysis::Percentile& percentile : analysis::kPercentiles) {
      const int spare = percentile.share == 0.5 || percentile.share == 0.99 ? 1 : 6;
      table.columns.insert(table.columns.end(),
                           {{percentile.name, "new", kRight, spare}, {percentile.name, "change"}});
    }
    add_table(std::move(table), changed, [&](const Entry& entry) {
      Table::Row row;
      for (std::size_t index = 0; index < analysis::kPercentiles.size(); ++index) {
        const std::optional<Spread>& before = entry.before->percentiles[index];
        const std::optional<Spread>& after = entry.after->percentiles[index];
        row.push_back(after ? duration(after->median) : "");
        row.push_back(!before || !after       ? ""
                      : is_sure(entry, index) ? change(before->median, after->median)
                                              : "noise");
      }
      return row;
    });
  }

  // One that is only sampled comes and goes by chance, unless it takes a fair time.
  void add_one_side(const std::string& title, Side present, Side absent, MetricId first) {
    const Measure measure =
        measure_of(first != kCalls && first != kLatency ? first : comparison_.metric);
    const double notable_ns =
        3 * std::max(comparison_.before.sample_interval_ns, comparison_.after.sample_interval_ns);
    std::vector<Entry> found;
    for (const FunctionId id : comparison_.functions.ids()) {
      const ComparedFunction& function = comparison_.functions[id];
      const std::optional<RunFigures>& figures = function.*present;
      if (function.*absent || !figures) continue;
      const MetricId time = measure.metric.is_time() ? measure.id : kRunning;
      if (figures->counted ||
          (figures->total[time].median > notable_ns && figures->total[measure.id].median > 0))
        found.push_back({&function, nullptr, &*figures, place_in_gates(first, id)});
    }
    if (found.empty()) return;
    std::ranges::sort(found, {}, [&](const Entry& entry) {
      return std::tuple(entry.place_in_gates, -entry.after->total[measure.id].median,
                        entry.function);
    });
    const std::string& name = measure.metric.name;
    add_table({title, "", {{"", "calls"}, {name, "self"}, {name, "total"}}}, found,
              [&](const Entry& entry) -> Table::Row {
                return {calls_of(*entry.after), cell(measure, *entry.after, &RunFigures::self),
                        cell(measure, *entry.after, &RunFigures::total)};
              });
  }

  const Comparison& comparison_;
  std::size_t top_;
  std::vector<std::pair<MetricId, FunctionId>> tripped_;  // the likeliest cause first
  std::vector<DiffTable> tables_;
};

}  // namespace

std::vector<DiffTable> diff_tables(const Comparison& comparison,
                                   const std::vector<analysis::Verdict>& verdicts,
                                   std::size_t top) {
  return DiffTables(comparison, verdicts, top).run();
}

std::vector<std::pair<std::string, std::string>> diff_heading(const Comparison& comparison) {
  std::vector<std::pair<std::string, std::string>> lines;
  const auto add = [&](const char* label, const std::string& text) {
    lines.emplace_back(label, printable(text));
  };
  const auto whole = [&](MetricId metric) {
    return from_to(comparison.before.whole.total[metric], comparison.after.whole.total[metric],
                   {metric, comparison.metrics[metric]});
  };
  add("Old:", describe(comparison.before));
  add("New:", describe(comparison.after));
  for (const std::string& note : comparison.filtered.notes) add("Filter:", note);
  add("Calls:", whole(kCalls));
  add("Running:", whole(kRunning));
  add("Time:", whole(kElapsed) + ", waiting included");
  for (const MetricId metric : comparison.shown) {
    const bool has_line = metric == kCalls || metric == kRunning;
    if (metric >= profile::kStandardMetrics || (metric == comparison.metric && !has_line))
      add("Metric:", whole(metric) + " in " + Measure{metric, comparison.metrics[metric]}.noun());
  }
  for (const auto* sentences : {&comparison.warnings, &comparison.obstacles}) {
    for (const std::string& sentence : *sentences) add("Warning:", sentence);
  }
  return lines;
}

std::string ranged(const Spread& spread, const Measure& measure) {
  if (measure.brief(spread.least) == measure.brief(spread.most))
    return measure.brief(spread.median);
  return fmt::format("{} ({} to {})", measure.brief(spread.median), measure.brief(spread.least),
                     measure.brief(spread.most));
}

std::string from_to(const Spread& before, const Spread& after, const Measure& measure) {
  return fmt::format("{} -> {}, {}", ranged(before, measure), ranged(after, measure),
                     change(before.median, after.median));
}

std::string with_sign(double value, const Measure& measure) {
  return std::abs(value) < 0.5 ? "0" : (value > 0 ? "+" : "-") + measure.brief(std::abs(value));
}

}  // namespace arcprof::formats
