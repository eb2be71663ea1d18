#include "tools/formats/compare/scaling_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::ScaledFunction;
using analysis::Scaling;

std::string exponent_of(const analysis::Series& series) {
  return series.fit ? fmt::format("{:.2f}", series.fit->exponent) : "";
}

std::string quality_of(const analysis::Series& series) {
  if (!series.fit) return "too few sizes";
  return fmt::format("{}, {:.0f}%", series.fit->is_poor() ? "POOR" : "good",
                     100 * series.fit->worst_error);
}

std::string scaling_table(const Scaling& scaling, std::span<const ScaledFunction> functions,
                          std::size_t top, const Terminal& terminal) {
  std::vector<Table::Column> columns;
  for (const std::string& title : scaling_titles(scaling)) {
    const std::size_t blank = title.find(' ');
    columns.push_back(blank == std::string::npos
                          ? Table::Column{"", title}
                          : Table::Column{title.substr(0, blank), title.substr(blank + 1)});
  }
  columns.insert(columns.end(), {{"", "object", kLeft, 1}, {"", "name", kLeft}});
  Table table(std::move(columns));
  for (const ScaledFunction& function : functions.first(std::min(top, functions.size()))) {
    Table::Row row = scaling_cells(scaling, function);
    row.push_back(printable(analysis::base_name(function.built.object_path)));
    row.push_back(printable(function.name));
    table.add(std::move(row), heat(function.forecast_share.value_or(0)));
  }
  return "\n" + table.text(terminal) + left_out(functions.size(), top, "function");
}

}  // namespace

std::vector<std::pair<std::string, std::string>> scaling_heading(const Scaling& scaling) {
  const Measure measure{kNone, scaling.metric};
  std::vector<std::string> wholes;
  wholes.reserve(scaling.sizes.size());
  for (const double value : scaling.whole.values) wholes.push_back(measure.brief(value));
  std::vector<std::pair<std::string, std::string>> lines{
      {"Sizes:", fmt::format("{}", fmt::join(scaling.sizes, ", "))},
      {"In all:", fmt::format("{} {}; exponent {}, fit {}", fmt::join(wholes, ", "), measure.noun(),
                              scaling.whole.fit ? exponent_of(scaling.whole) : "unknown",
                              quality_of(scaling.whole))}};
  if (scaling.metric.name == "calls") {
    lines.emplace_back("Note:",
                       "Calls do not show a loop that calls nothing. Build with `arcprof flags "
                       "--work` to see those too.");
  }
  for (const std::string& warning : scaling.warnings) lines.emplace_back("Warning:", warning);
  return lines;
}

std::vector<std::string> scaling_titles(const Scaling& scaling) {
  return {scaling.metric.name + " exponent", "calls exponent", "fit", "share now",
          fmt::format("share at {}x", analysis::kForecastFactor)};
}

std::vector<std::string> scaling_cells(const Scaling& scaling, const ScaledFunction& function) {
  const auto share = [](const std::optional<double>& value) {
    return value ? fmt::format("{:.1f}%", *value) : "";
  };
  const bool is_sure = function.cost.fit && !function.cost.fit->is_poor();
  return {scaling.metric.name == "calls" ? "" : exponent_of(function.cost),
          exponent_of(function.calls), quality_of(function.series()), share(function.share),
          (is_sure || !function.share ? "" : "?") + share(function.forecast_share)};
}

std::string scaling_legend(const Scaling& scaling) {
  return fmt::format(
      "An exponent of 1 is linear, about 1.1 is n log n, and 2 is quadratic. The fit says how far "
      "the worst figure lies from the curve. With a poor fit or too few sizes, the growth is "
      "unknown, and ? marks the forecast. Shares are of all {}, at the largest size and at {} "
      "times that.",
      Measure{kNone, scaling.metric}.noun(), analysis::kForecastFactor);
}

std::string scaling_report(const Scaling& scaling, std::size_t top, const Terminal& terminal) {
  std::string text;
  for (const auto& [label, line] : scaling_heading(scaling)) {
    text += terminal.paragraph(printable(line), fmt::format("{:<10}", label),
                               label == "Warning:" ? Style::kWarm : Style::kTitle);
  }
  const auto others = std::ranges::find_if_not(scaling.functions, &ScaledFunction::is_superlinear);
  if (others == scaling.functions.begin()) {
    text += "\nNo function grows faster than the input.\n";
  } else {
    text += "\n" + terminal.paint(Style::kTitle, "Growing faster than the input:") + "\n" +
            scaling_table(scaling, {scaling.functions.begin(), others}, top, terminal);
  }
  if (others != scaling.functions.end()) {
    text += "\n" + terminal.paint(Style::kTitle, "Other functions:") + "\n" +
            scaling_table(scaling, {others, scaling.functions.end()}, top, terminal);
  }
  return text + "\n" + terminal.paragraph(scaling_legend(scaling));
}

}  // namespace arcprof::formats
