#include "tools/formats/html/html_diff.h"

#include "tools/formats/common/text.h"
#include "tools/formats/html/html_page.h"

namespace arcprof::formats {
namespace {

using analysis::ComparedFunction;
using analysis::ComparedSide;
using analysis::Comparison;
using analysis::RunFigures;

void put_side(Json& json, const char* key, const Comparison& comparison, const ComparedSide& side,
              std::optional<RunFigures> ComparedFunction::* figures_of) {
  const auto& frames = comparison.frames.nodes;
  page::put_group(json, key, [&](Json& line) {
    line.field("path", printable(side.path));
    line.field("runs", side.runs);
    page::put_values(line, comparison.metrics, comparison.shown, frames.ids(), side.self);
    page::put_column(line, "marks", frames.ids(), [&](NodeId id) -> std::int64_t {
      const std::optional<RunFigures>& figures =
          comparison.functions[frames[id].function].*figures_of;
      if (!figures || (side.self.at(id, kCalls) <= 0 && side.total.at(id, kElapsed) <= 0)) return 0;
      return page::marks_of({.counted = figures->counted,
                             .self_estimated = figures->estimated,
                             .total_estimated = figures->estimated},
                            /*outermost=*/false);
    });
  });
}

}  // namespace

std::string html_diff(const Comparison& comparison, bool metric_chosen) {
  std::vector<std::string> warnings = comparison.obstacles;
  warnings.insert(warnings.end(), comparison.warnings.begin(), comparison.warnings.end());
  std::vector<std::string> notes = comparison.filtered.notes;
  notes.insert(notes.end(), comparison.time_obstacles.begin(), comparison.time_obstacles.end());
  return page::with_data(page::kDiff, [&](Json& json) {
    page::put_texts(json, "warnings", warnings);
    page::put_texts(json, "notes", notes);
    page::put_metric_choice(json, comparison.metrics, comparison.shown,
                            metric_chosen ? comparison.metric : kRunning);
    json.lines("functions", comparison.functions, [](Json& line, const ComparedFunction& function) {
      line.field("name", printable(function.name));
      line.field("object", printable(function.object));
    });
    page::put_group(json, "nodes", [&](Json& line) {
      const auto& frames = comparison.frames.nodes;
      page::put_column(line, "parent", frames, [](const auto& n) { return page::index(n.parent); });
      page::put_column(line, "fn", frames, [](const auto& n) { return Id{n.function}; });
    });
    put_side(json, "before", comparison, comparison.before, &ComparedFunction::before);
    put_side(json, "after", comparison, comparison.after, &ComparedFunction::after);
  });
}

}  // namespace arcprof::formats
