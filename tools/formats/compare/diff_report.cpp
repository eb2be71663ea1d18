#include "tools/formats/compare/diff_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/analysis/diff/growth.h"
#include "tools/formats/compare/diff_tables.h"
#include "tools/formats/report/report_rows.h"
#include "tools/profile/model/work_metrics.h"

namespace arcprof::formats {
namespace {

using analysis::Regression;
using analysis::Verdict;

constexpr std::size_t kReasonsListed = 10;

std::string explain(const Regression& regression, const analysis::Comparison& comparison) {
  std::string subject = "the whole run";
  if (regression.function != kNone) {
    const analysis::ComparedFunction& function = comparison.functions[regression.function];
    subject = fmt::format("{} in {}", function.name, function.object);
  }
  const Measure measure{regression.metric, comparison.metrics[regression.metric]};
  if (regression.is_total && regression.function != kNone) subject += " and its callees";
  return fmt::format("{} of {}: {}{}{}",
                     regression.percentile != nullptr ? regression.percentile->name
                     : regression.metric == kElapsed  ? "total time"
                                                      : measure.noun(),
                     subject,
                     regression.is_new ? ranged(regression.after, measure) + ", all new"
                                       : from_to(regression.before, regression.after, measure),
                     regression.lines.empty() ? "" : ", at ", fmt::join(regression.lines, ", "));
}

// Only for work and times. The table has it for every metric.
std::string explain_growth(const Regression& regression, const analysis::Comparison& comparison) {
  const Measure measure{regression.metric, comparison.metrics[regression.metric]};
  if (!regression.growth || (!measure.metric.is_time() && measure.metric.name != profile::kWork))
    return "";
  const auto [more_calls, dearer_calls] = *regression.growth;
  std::vector<std::string> parts;
  if (const std::string part = with_sign(more_calls, measure); part != "0") {
    parts.push_back(part + (more_calls > 0 ? " from more calls" : " from fewer calls"));
    if (const FunctionId caller = busier_caller(comparison, regression.function);
        more_calls > 0 && caller != kNone) {
      parts.back() += fmt::format(" (most by {})", comparison.functions[caller].name);
    }
  }
  if (const std::string part = with_sign(dearer_calls, measure); part != "0")
    parts.push_back(part + (dearer_calls > 0 ? " from dearer calls" : " from cheaper calls"));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string option_of(const Verdict& verdict) {
  return verdict.gate == Verdict::Gate::kFailCalls  ? "--fail-calls "
         : verdict.gate == Verdict::Gate::kFailTime ? "--fail-time "
                                                    : "--fail " + verdict.metric + "=";
}

std::string explain_reach(const Verdict::Reach& reach, double limit) {
  std::string text = fmt::format(
      "  these runs could have shown a growth of {:.0f}% in the whole run", reach.whole);
  if (reach.function > 0)
    text += fmt::format(", and of {:.0f}% in a typical hot function", reach.function);
  return text + (std::max(reach.whole, reach.function) > limit
                     ? "; to see less, make longer runs on a quiet machine, or build with --work "
                       "and use --fail work=1"
                     : "; to see less, lower the limit");
}

}  // namespace

std::string diff_report(const analysis::Comparison& comparison,
                        const std::vector<Verdict>& verdicts, std::size_t top,
                        const Terminal& terminal) {
  std::string text;
  for (const auto& [label, line] : diff_heading(comparison)) {
    text += terminal.paragraph(line, fmt::format("{:<10}", label),
                               label == "Warning:" ? Style::kWarm : Style::kTitle);
  }
  for (DiffTable& part : diff_tables(comparison, verdicts, top)) {
    if (part.rows.empty()) {
      text += "\n" + terminal.paragraph(part.title);
      continue;
    }
    Table table(std::move(part.columns));
    for (Table::Row& row : part.rows) {
      const Style style = row.front().empty() ? Style::kPlain : Style::kHot;
      table.add(std::move(row), style);
    }
    text += "\n" + terminal.paint(Style::kTitle, part.title) + part.legend + "\n\n" +
            table.text(terminal) + left_out(part.functions, top, "function");
  }
  return text;
}

std::vector<std::string> explain(const Verdict& verdict, const analysis::Comparison& comparison) {
  std::vector<std::string> lines{fmt::format("{}{}: {}", option_of(verdict), verdict.percent,
                                             verdict.passed() ? "passed"
                                             : verdict.obstacles.empty()
                                                 ? "FAILED"
                                                 : "FAILED, since the sides cannot be compared")};
  for (const std::string& obstacle : verdict.obstacles) lines.push_back("  " + obstacle);
  const auto list = [&](const std::vector<Regression>& changes, const std::string& start) {
    for (std::size_t index = 0; index < std::min(changes.size(), kReasonsListed); ++index) {
      lines.push_back(start + explain(changes[index], comparison));
      if (const std::string cause = explain_growth(changes[index], comparison); !cause.empty())
        lines.push_back("    " + cause);
    }
    if (changes.size() > kReasonsListed)
      lines.push_back(fmt::format("  and {} more", changes.size() - kReasonsListed));
  };
  list(verdict.regressions, "  ");
  if (!verdict.passed()) return lines;
  list(verdict.undecided, "  over the limit, but within the runs' spread: ");
  if (verdict.reach) lines.push_back(explain_reach(*verdict.reach, verdict.percent));
  return lines;
}

}  // namespace arcprof::formats
