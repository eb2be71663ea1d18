#include "tools/formats/report/budget_report.h"

#include <fmt/format.h>

#include "tools/analysis/views/sites.h"
#include "tools/formats/common/text.h"

namespace arcprof::formats {
namespace {

constexpr std::size_t kOuterFramesOfPath = 5;
constexpr std::size_t kInnerFramesOfPath = 25;

std::string path_text(const analysis::Finding::Path& path, const Results& results,
                      const std::vector<analysis::FunctionName>& names) {
  std::vector<std::string> frames;
  frames.reserve(path.functions.size());
  for (const FunctionId function : path.functions)
    frames.push_back(names[results.graph.vertex_of[function]].name);
  if (frames.size() > kOuterFramesOfPath + kInnerFramesOfPath + 1) {
    frames.erase(frames.begin() + kOuterFramesOfPath + 1, frames.end() - kInnerFramesOfPath);
    frames[kOuterFramesOfPath] = "...";
  }
  const std::string line = printable(analysis::line_text(results.profile, path.location));
  return fmt::format("{}{}{}", fmt::join(frames, " > "), line.empty() ? "" : ", at ", line);
}

}  // namespace

std::string finding_text(const std::string& budget, const analysis::Rule& rule,
                         const analysis::Finding& finding, const Results& results,
                         const std::vector<analysis::FunctionName>& names) {
  const Measure measure = results.measure(finding.metric);
  // A rounded size could look as if it were within its limit.
  const auto figure = [&](double value) {
    return (finding.estimated ? "~" : "") + (measure.metric.unit == profile::Unit::kBytes
                                                 ? measure.plain(value) + "B"
                                                 : measure.brief(value));
  };
  std::string found = figure(finding.value);
  if (const std::optional<double> calls = finding.subject_calls) {
    found += fmt::format(" in {}, or {} for each", count_of(whole_number(*calls), "call", "calls"),
                         figure(finding.value / *calls));
  }
  std::string text =
      fmt::format("{}:{}: {}: {} (found {})\n", printable(budget), rule.line,
                  finding.is_broken ? "BROKEN" : "held", printable(rule.text), found);
  for (const analysis::Finding::Path& path : finding.paths)
    text += fmt::format("{:>12}  {}\n", figure(path.value), path_text(path, results, names));
  if (finding.more_paths != 0)
    text += fmt::format("{:>12}  and {}\n", "",
                        count_of(finding.more_paths, "more path", "more paths"));
  return text;
}

}  // namespace arcprof::formats
