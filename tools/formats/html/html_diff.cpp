#include "tools/formats/html/html_diff.h"

#include <algorithm>
#include <iterator>
#include <map>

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

std::vector<std::string> brief_names_of(const Comparison& comparison) {
  std::vector<std::string> names;
  std::vector<std::string> symbols;
  std::map<std::string_view, int> uses;
  for (const ComparedFunction& function : comparison.functions) ++uses[function.name];
  for (const ComparedFunction& function : comparison.functions) {
    names.push_back(
        printable(uses[function.name] > 1 ? function.name + "@" + function.object : function.name));
    symbols.push_back(function.symbol);
  }
  return brief_names(names, symbols, page::kBriefName);
}

}  // namespace

std::string html_diff(const Comparison& comparison, bool metric_chosen) {
  std::vector<std::string> warnings = comparison.obstacles;
  warnings.insert(warnings.end(), comparison.warnings.begin(), comparison.warnings.end());
  std::vector<std::string> notes = comparison.filtered.notes;
  // Too few runs matter only to a gate, and the page's heading gives their number.
  std::ranges::copy_if(comparison.time_obstacles, std::back_inserter(notes), [&](const auto& text) {
    return !text.starts_with(comparison.before.path + " has ") &&
           !text.starts_with(comparison.after.path + " has ");
  });
  const std::vector<std::string> brief = brief_names_of(comparison);
  return page::with_data(page::kDiff, [&](Json& json) {
    page::put_texts(json, "warnings", warnings);
    page::put_texts(json, "notes", notes);
    page::put_metric_choice(json, comparison.metrics, comparison.shown,
                            metric_chosen ? comparison.metric : kRunning);
    json.lines("functions", comparison.functions.ids(), [&](Json& line, FunctionId id) {
      const ComparedFunction& function = comparison.functions[id];
      line.field("name", printable(function.name));
      line.field("brief", brief[id]);
      line.field("fullName",
                 printable(function.full_name == function.name ? "" : function.full_name));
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
