// The summary by object, with advice on those that hide their time from the counts.
#include <fmt/core.h>

#include "tools/analysis/views/object_summary.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/profile/load/code_reader.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::ObjectSummary;

constexpr double kHotObjectPercent = 10;

std::string hint(const Results& results, const Names& names, const ObjectSummary& summary,
                 const std::string& name) {
  const Measure measure = results.chosen_or(kRunning);
  const double share = measure.share(summary.self[measure.id]);
  if (summary.object == kNone || share < kHotObjectPercent) return "";
  const profile::Object& object = results.profile.objects[summary.object];
  if (object.instrumented || object.path == profile::kUnknownObject) return "";
  if (!profile::is_system_library(object.path)) {
    return fmt::format(
        "{} takes {:.0f}% and is not instrumented. To count its calls, rebuild it with\n"
        "the flag that `arcprof flags` prints.",
        name, share);
  }
  if (summary.main_caller == kNone) return "";
  return fmt::format("the system's {} takes {:.0f}%. Its heaviest caller is\n{}.", name, share,
                     names[summary.main_caller].name);
}

// A hint has its own line breaks, which may not suit a terminal.
std::string lay_out_hint(std::string hint, const Terminal& terminal) {
  if (hint.empty()) return "";
  const std::size_t end = hint.find('\n');
  hint.replace(end, 1, terminal.present() ? " " : "\n      ");
  return terminal.paragraph(hint, "Hint: ");
}

}  // namespace

std::string objects_report(const Results& results, const Names& names,
                           const ReportOptions& options) {
  const Measure measure = results.chosen_or(kRunning);
  const std::vector<std::string> objects = analysis::name_objects(results.profile);
  const std::vector<ObjectSummary> summaries =
      analysis::summarize_objects(results.profile, results.tree, results.graph, measure.id);
  const auto name_of = [&](const ObjectSummary& summary) {
    return summary.object == kNone ? std::string_view("[no object]") : objects[summary.object];
  };
  std::vector<RowFigures> rows;
  rows.reserve(summaries.size());
  for (const ObjectSummary& each : summaries) {
    rows.emplace_back(rows.size(), each, name_of(each), measure.id, measure.id);
    // An object is ranked by its own code alone.
    rows.back().total = each.self[results.chosen_or(kElapsed).id];
  }

  Table table({{"%", measure.metric.is_time() ? "time" : "all"},
               {measure.metric.is_time() ? measure.metric.name : "", measure.unit()},
               {"", "waiting", kRight, options.sort == SortKey::kWait ? 0 : 1},
               {"", "calls"},
               {"from other", "objects", kRight, 2},
               {"", "functions", kRight, 3},
               {"", "error", kRight, 4},
               {"", "object", Table::Align::kLeft}});
  Marks marks;
  std::string hints;
  for (const Id id : rank(std::move(rows), options.sort)) {
    const ObjectSummary& summary = summaries[id];
    const std::string name = printable(name_of(summary));
    const double share = measure.share(summary.self[measure.id]);
    table.add({fmt::format("{:.2f}", share),
               measure.knows_self(summary) ? measure.plain(summary.self[measure.id]) : "?",
               waiting(summary.self[kWaiting]), Marks().calls(summary),
               summary.counted ? std::to_string(summary.calls_in) : "?",
               std::to_string(summary.functions), marks.note(measure.self_error(summary)), name},
              heat(share));
    hints += lay_out_hint(hint(results, names, summary, name), options.terminal);
  }
  return marks.title("Objects:", options.terminal) + table.text(options.terminal) +
         (hints.empty() ? "" : "\n" + hints);
}

}  // namespace arcprof::formats
