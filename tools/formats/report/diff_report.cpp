#include "tools/formats/report/diff_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "tools/formats/common/text.h"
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

std::string count(double calls) { return fmt::format("{:.0f}", calls); }

std::string count(const std::optional<Spread>& calls) { return calls ? count(calls->median) : "?"; }

std::string change(double before, double after) {
  if (std::abs(after - before) < 0.25) return "same";  // of a call or a nanosecond
  if (before == 0) return "from 0";
  if (after >= 10 * before) return fmt::format("x{:.0f}", after / before);
  const double grown = 100 * (after - before) / before;
  return std::abs(grown) < 0.1 ? fmt::format("{:+.1g}%", grown) : fmt::format("{:+.1f}%", grown);
}

double growth(const ComparedFunction& function, Spread RunFigures::* figure) {
  return (*function.after.*figure).median - (*function.before.*figure).median;
}

double call_growth(const ComparedFunction* function) {
  return function->after->calls->median - function->before->calls->median;
}

// The median, with the range if the runs differ.
std::string ranged(const Spread& spread, std::string (*write)(double)) {
  if (write(spread.least) == write(spread.most)) return write(spread.median);
  return fmt::format("{} ({} to {})", write(spread.median), write(spread.least),
                     write(spread.most));
}

std::string from_to(const Spread& before, const Spread& after, std::string (*write)(double)) {
  return fmt::format("{} -> {}, {}", ranged(before, write), ranged(after, write),
                     change(before.median, after.median));
}

std::string describe(const ComparedSide& side) {
  std::string command = side.commands.front().substr(0, kLongestSideCommand);
  if (side.commands.front().size() > kLongestSideCommand) command += "...";
  if (side.commands.size() > 1)
    command += " and " + count_of(side.commands.size() - 1, "more command", "more commands");
  return printable(
      fmt::format("{}, {} of {}", side.path, count_of(side.runs, "run", "runs"), command));
}

class DiffWriter {
 public:
  DiffWriter(const Comparison& comparison, std::size_t top, const Terminal& terminal)
      : comparison_(comparison), top_(top), terminal_(terminal) {}

  std::string run() && {
    add_heading();
    add_calls();
    add_times();
    add_one_side("New functions:", &ComparedFunction::after, &ComparedFunction::before);
    add_one_side("Vanished functions:", &ComparedFunction::before, &ComparedFunction::after);
    return std::move(text_);
  }

 private:
  void add_heading() {
    const RunFigures& before = comparison_.before.whole;
    const RunFigures& after = comparison_.after.whole;
    text_ += terminal_.paragraph(describe(comparison_.before), "Old:      ");
    text_ += terminal_.paragraph(describe(comparison_.after), "New:      ");
    text_ += terminal_.paragraph(from_to(*before.calls, *after.calls, count), "Calls:    ");
    text_ += terminal_.paragraph(from_to(before.total_running_ns, after.total_running_ns, duration),
                                 "Running:  ");
    text_ += terminal_.paragraph(
        from_to(before.total_ns, after.total_ns, duration) + ", waiting included", "Time:     ");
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
    if (functions.size() > top_) {
      text_ += "(" + count_of(functions.size() - top_, "more function", "more functions") + ")\n";
    }
  }

  static std::string time(const RunFigures& figures, Spread RunFigures::* figure) {
    return (figures.estimated ? "~" : "") + duration((figures.*figure).median);
  }

  void add_calls() {
    Functions changed = select([](const ComparedFunction& function) {
      return function.before && function.after && function.before->calls && function.after->calls &&
             call_growth(&function) != 0;
    });
    if (changed.empty()) {
      text_ += "\nNo function that both sides count has changed its calls.\n";
      return;
    }
    std::ranges::sort(changed, {}, [](const auto* function) {
      return std::pair(-std::abs(call_growth(function)), function);
    });
    add_table("Changed calls:", "",
              {{"", "old"}, {"", "new"}, {"", "more", kRight, 2}, {"", "change"}}, changed,
              [](const ComparedFunction& function) -> Table::Row {
                return {count(function.before->calls), count(function.after->calls),
                        fmt::format("{:+.0f}", call_growth(&function)),
                        change(function.before->calls->median, function.after->calls->median)};
              });
  }

  void add_times() {
    const double notable_ns =
        kNotableShare * std::max(comparison_.before.whole.total_running_ns.median,
                                 comparison_.after.whole.total_running_ns.median);
    const Functions changed = select([&](const ComparedFunction& function) {
      return function.before && function.after &&
             std::max(std::abs(growth(function, &RunFigures::self_ns)),
                      std::abs(growth(function, &RunFigures::total_ns))) > notable_ns;
    });
    if (changed.empty()) return;
    const bool single = std::min(comparison_.before.runs, comparison_.after.runs) == 1;
    add_table("Changed times, waiting included:",
              single ? "  from one run, so noise is included" : "  medians",
              {{"self", "old"},
               {"self", "new"},
               {"self", "change"},
               {"total", "old", kRight, 3},
               {"total", "new", kRight, 2},
               {"total", "change"}},
              changed, [](const ComparedFunction& function) {
                Table::Row row;
                for (const auto figure : {&RunFigures::self_ns, &RunFigures::total_ns}) {
                  row.insert(row.end(),
                             {time(*function.before, figure), time(*function.after, figure),
                              change((*function.before.*figure).median,
                                     (*function.after.*figure).median)});
                }
                return row;
              });
  }

  // One that is only sampled comes and goes by chance, unless it takes a fair time.
  void add_one_side(const std::string& title, std::optional<RunFigures> ComparedFunction::* present,
                    std::optional<RunFigures> ComparedFunction::* absent) {
    const double notable_ns =
        3 * std::max(comparison_.before.sample_interval_ns, comparison_.after.sample_interval_ns);
    const Functions found = select([&](const ComparedFunction& function) {
      return !(function.*absent) &&
             ((function.*present)->calls || (function.*present)->total_ns.median > notable_ns);
    });
    if (found.empty()) return;
    add_table(title, "", {{"", "calls"}, {"", "self"}, {"", "total"}}, found,
              [&](const ComparedFunction& function) -> Table::Row {
                const RunFigures& figures = *(function.*present);
                return {count(figures.calls), time(figures, &RunFigures::self_ns),
                        time(figures, &RunFigures::total_ns)};
              });
  }

  const Comparison& comparison_;
  std::size_t top_;
  const Terminal& terminal_;
  std::string text_;
};

std::string explain(const Regression& regression, const Comparison& comparison) {
  std::string subject = "the whole run";
  if (regression.function != kNone) {
    const ComparedFunction& function = comparison.functions[regression.function];
    subject = fmt::format("{} in {}", function.name, function.object);
  }
  switch (regression.figure) {
    case Regression::Of::kCalls:
      return fmt::format("calls of {}: {}", subject,
                         from_to(regression.before, regression.after, count));
    case Regression::Of::kNewCalls:
      return fmt::format("calls of {}: {}, all new", subject, ranged(regression.after, count));
    case Regression::Of::kTotalTime:
    case Regression::Of::kRunningTime:
      break;
  }
  return fmt::format("{} time of {}: {}",
                     regression.figure == Regression::Of::kTotalTime ? "total" : "running", subject,
                     from_to(regression.before, regression.after, duration));
}

}  // namespace

std::string diff_report(const Comparison& comparison, std::size_t top, const Terminal& terminal) {
  return DiffWriter(comparison, top, terminal).run();
}

std::vector<std::string> explain(const Verdict& verdict, const Comparison& comparison) {
  std::vector<std::string> lines{fmt::format(
      "--fail-{} {}: {}", verdict.gate == Verdict::Gate::kCalls ? "calls" : "time", verdict.percent,
      verdict.passed()            ? "passed"
      : verdict.obstacles.empty() ? "FAILED"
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
