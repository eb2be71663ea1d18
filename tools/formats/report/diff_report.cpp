#include "tools/formats/report/diff_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::ComparedFunction;
using analysis::ComparedSide;
using analysis::Comparison;
using analysis::Regression;
using analysis::RunFigures;
using analysis::Spread;
using analysis::Verdict;
using Functions = std::vector<const ComparedFunction*>;

constexpr double kNotableShare = 0.005;
constexpr std::size_t kReasonsListed = 10;
constexpr std::size_t kLongestSideCommand = 200;

std::string count(const std::optional<Spread>& calls) {
  return calls ? fmt::format("{:.0f}", calls->median) : "?";
}

std::string change(double before, double after) {
  if (std::abs(after - before) < 0.25) return "same";  // of a call or a nanosecond
  if (before == 0) return "from 0";
  if (after >= 10 * before) return fmt::format("x{:.0f}", after / before);
  const double grown = 100 * (after - before) / before;
  return std::abs(grown) < 0.1 ? fmt::format("{:+.1g}%", grown) : fmt::format("{:+.1f}%", grown);
}

using Figure = List<MetricId, Spread> RunFigures::*;

Measure measure_of(const Comparison& comparison, MetricId metric) {
  return {metric, comparison.metrics[metric]};
}

double call_growth(const ComparedFunction* function) {
  return function->after->self[kCalls].median - function->before->self[kCalls].median;
}

// The median, with the range if the runs differ.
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

std::string describe(const ComparedSide& side) {
  std::string command = side.commands.front().substr(0, kLongestSideCommand);
  if (side.commands.front().size() > kLongestSideCommand) command += "...";
  if (side.commands.size() > 1)
    command += " and " + count_of(side.commands.size() - 1, "more command", "more commands");
  if (!side.compilers.empty()) command += ", built by " + side.compilers;
  return printable(
      fmt::format("{}, {} of {}", side.path, count_of(side.runs, "run", "runs"), command));
}

class DiffWriter {
 public:
  DiffWriter(const Comparison& comparison, std::size_t top, const Terminal& terminal)
      : comparison_(comparison),
        top_(top),
        terminal_(terminal),
        measure_(measure_of(comparison, comparison.metric)) {}

  std::string run() && {
    add_heading();
    add_calls();
    add_changes();
    add_one_side("New functions:", &ComparedFunction::after, &ComparedFunction::before);
    add_one_side("Vanished functions:", &ComparedFunction::before, &ComparedFunction::after);
    return std::move(text_);
  }

 private:
  void add_heading() {
    const auto add_whole = [&](MetricId metric, const char* label, const std::string& remark) {
      text_ += terminal_.paragraph(
          from_to(comparison_.before.whole.total[metric], comparison_.after.whole.total[metric],
                  measure_of(comparison_, metric)) +
              remark,
          label);
    };
    text_ += terminal_.paragraph(describe(comparison_.before), "Old:      ");
    text_ += terminal_.paragraph(describe(comparison_.after), "New:      ");
    for (const std::string& note : comparison_.filtered.notes)
      text_ += terminal_.paragraph(printable(note), "Filter:   ");
    add_whole(kCalls, "Calls:    ", "");
    add_whole(kRunning, "Running:  ", "");
    add_whole(kElapsed, "Time:     ", ", waiting included");
    for (const MetricId metric : comparison_.shown) {
      const bool has_line = metric == kCalls || metric == kRunning;
      if (metric >= profile::kStandardMetrics || (metric == measure_.id && !has_line))
        add_whole(metric, "Metric:   ", " in " + measure_of(comparison_, metric).noun());
    }
    for (const auto* sentences : {&comparison_.warnings, &comparison_.obstacles}) {
      for (const std::string& sentence : *sentences)
        text_ += terminal_.paragraph(printable(sentence), "Warning:  ", Style::kWarm);
    }
  }

  [[nodiscard]] Functions select(const std::function<bool(const ComparedFunction&)>& wanted) const {
    Functions chosen;
    for (const ComparedFunction& function : comparison_.functions) {
      if (wanted(function)) chosen.push_back(&function);
    }
    return chosen;
  }

  void add_table(const std::string& title, const std::string& legend,
                 std::vector<Table::Column> columns, const Functions& functions,
                 const std::function<Table::Row(const ComparedFunction&)>& figures) {
    columns.insert(columns.end(), {{"", "object", kLeft, 1}, {"", "name", kLeft}});
    Table table(std::move(columns));
    bool estimated = false;
    for (std::size_t index = 0; index < std::min(functions.size(), top_); ++index) {
      Table::Row row = figures(*functions[index]);
      estimated |= std::ranges::any_of(row, [](const auto& cell) { return cell.starts_with('~'); });
      row.insert(row.end(),
                 {printable(functions[index]->object), printable(functions[index]->name)});
      table.add(std::move(row));
    }
    text_ += "\n" + terminal_.paint(Style::kTitle, title) + legend +
             (estimated ? "  ~ estimated from samples" : "") + "\n\n" + table.text(terminal_);
    text_ += left_out(functions.size(), top_, "function");
  }

  [[nodiscard]] double median(const RunFigures& figures, Figure figure) const {
    return (figures.*figure)[measure_.id].median;
  }

  [[nodiscard]] std::string cell(const RunFigures& figures, Figure figure) const {
    return (figures.estimated && measure_.metric.sampled ? "~" : "") +
           measure_.brief(median(figures, figure));
  }

  void add_calls() {
    Functions changed = select([](const ComparedFunction& function) {
      return function.before && function.after && function.before->counted &&
             function.after->counted && call_growth(&function) != 0;
    });
    if (changed.empty()) {
      text_ += "\nNo function that both sides count has changed its calls.\n";
      return;
    }
    std::ranges::sort(changed, {}, [](const auto* function) {
      return std::pair(-std::abs(call_growth(function)), function);
    });
    add_table(
        "Changed calls:", "", {{"", "old"}, {"", "new"}, {"", "more", kRight, 2}, {"", "change"}},
        changed, [](const ComparedFunction& function) -> Table::Row {
          return {
              count(function.before->calls()), count(function.after->calls()),
              fmt::format("{:+.0f}", call_growth(&function)),
              change(function.before->self[kCalls].median, function.after->self[kCalls].median)};
        });
  }

  // Times wander from run to run, so a small change in one says nothing.
  void add_changes() {
    const double notable = measure_.metric.is_exact()
                               ? 0
                               : kNotableShare * std::max(median_of_whole(comparison_.before),
                                                          median_of_whole(comparison_.after));
    const Functions changed = select([&](const ComparedFunction& function) {
      const auto growth = [&](Figure figure) {
        return std::abs(median(*function.after, figure) - median(*function.before, figure));
      };
      return function.before && function.after &&
             std::max(growth(&RunFigures::self), growth(&RunFigures::total)) > notable;
    });
    if (changed.empty() || measure_.id == kCalls) return;
    const bool single = std::min(comparison_.before.runs, comparison_.after.runs) == 1;
    const std::string& metric = measure_.metric.name;
    add_table(measure_.id == kElapsed ? "Changed times, waiting included:"
                                      : "Changed " + measure_.noun() + ":",
              !single                      ? "  medians"
              : measure_.metric.is_exact() ? ""
                                           : "  from one run, so noise is included",
              {{metric, "self old"},
               {metric, "self new"},
               {"self", "change"},
               {metric, "total old", kRight, 3},
               {metric, "total new", kRight, 2},
               {"total", "change"}},
              changed, [&](const ComparedFunction& function) {
                Table::Row row;
                for (const Figure figure : {&RunFigures::self, &RunFigures::total}) {
                  row.insert(
                      row.end(),
                      {cell(*function.before, figure), cell(*function.after, figure),
                       change(median(*function.before, figure), median(*function.after, figure))});
                }
                return row;
              });
  }

  [[nodiscard]] double median_of_whole(const ComparedSide& side) const {
    return side.whole.total[measure_.metric.is_time() ? kRunning : measure_.id].median;
  }

  // One that is only sampled comes and goes by chance, unless it takes a fair time.
  void add_one_side(const std::string& title, std::optional<RunFigures> ComparedFunction::* present,
                    std::optional<RunFigures> ComparedFunction::* absent) {
    const double notable_ns =
        3 * std::max(comparison_.before.sample_interval_ns, comparison_.after.sample_interval_ns);
    const Functions found = select([&](const ComparedFunction& function) {
      return !(function.*absent) && ((function.*present)->counted ||
                                     (function.*present)->total[kElapsed].median > notable_ns);
    });
    if (found.empty()) return;
    add_table(title, "",
              {{"", "calls"}, {measure_.metric.name, "self"}, {measure_.metric.name, "total"}},
              found, [&](const ComparedFunction& function) -> Table::Row {
                const RunFigures& figures = *(function.*present);
                return {count(figures.calls()), cell(figures, &RunFigures::self),
                        cell(figures, &RunFigures::total)};
              });
  }

  const Comparison& comparison_;
  std::size_t top_;
  const Terminal& terminal_;
  Measure measure_;
  std::string text_;
};

std::string explain(const Regression& regression, const Comparison& comparison) {
  std::string subject = "the whole run";
  if (regression.function != kNone) {
    const ComparedFunction& function = comparison.functions[regression.function];
    subject = fmt::format("{} in {}", function.name, function.object);
  }
  const Measure measure = measure_of(comparison, regression.metric);
  if (regression.is_total && regression.function != kNone) subject += " and its callees";
  return fmt::format("{} of {}: {}{}{}",
                     regression.metric == kElapsed ? "total time" : measure.noun(), subject,
                     regression.is_new ? ranged(regression.after, measure) + ", all new"
                                       : from_to(regression.before, regression.after, measure),
                     regression.lines.empty() ? "" : ", at ", fmt::join(regression.lines, ", "));
}

std::string option_of(const Verdict& verdict) {
  return verdict.gate == Verdict::Gate::kFailCalls  ? "--fail-calls "
         : verdict.gate == Verdict::Gate::kFailTime ? "--fail-time "
                                                    : "--fail " + verdict.metric + "=";
}

}  // namespace

std::string diff_report(const Comparison& comparison, std::size_t top, const Terminal& terminal) {
  return DiffWriter(comparison, top, terminal).run();
}

std::vector<std::string> explain(const Verdict& verdict, const Comparison& comparison) {
  std::vector<std::string> lines{fmt::format("{}{}: {}", option_of(verdict), verdict.percent,
                                             verdict.passed() ? "passed"
                                             : verdict.obstacles.empty()
                                                 ? "FAILED"
                                                 : "FAILED, since the sides cannot be compared")};
  for (const std::string& obstacle : verdict.obstacles) lines.push_back("  " + obstacle);
  const auto list = [&](const std::vector<Regression>& changes, const std::string& start) {
    for (std::size_t index = 0; index < std::min(changes.size(), kReasonsListed); ++index)
      lines.push_back(start + explain(changes[index], comparison));
    if (changes.size() > kReasonsListed)
      lines.push_back(fmt::format("  and {} more", changes.size() - kReasonsListed));
  };
  list(verdict.regressions, "  ");
  if (verdict.passed()) list(verdict.undecided, "  over the limit, but within the runs' spread: ");
  return lines;
}

}  // namespace arcprof::formats
