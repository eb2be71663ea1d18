#include "tools/formats/html/html_diff.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "tools/analysis/diff/growth.h"
#include "tools/formats/common/text.h"
#include "tools/formats/compare/diff_report.h"
#include "tools/formats/html/html_page.h"

namespace arcprof::formats {
namespace {

using analysis::ComparedFunction;
using analysis::ComparedSide;
using analysis::Comparison;
using analysis::Figure;
using analysis::RunFigures;
using analysis::Verdict;
using Side = std::optional<RunFigures> ComparedFunction::*;

std::int64_t marks_of_run(const RunFigures& figures) {
  return page::marks_of({.counted = figures.counted,
                         .self_estimated = figures.estimated,
                         .total_estimated = figures.estimated},
                        /*outermost=*/false);
}

// An object, to which `put` adds a column for each metric that the page offers.
void put_by_metric(Json& json, const char* key, const Comparison& comparison,
                   llvm::function_ref<void(const std::string&, MetricId)> put) {
  json.attributeObject(key, [&] {
    put(comparison.metrics[kElapsed].name, kElapsed);
    for (const MetricId metric : comparison.shown) put(comparison.metrics[metric].name, metric);
  });
}

void put_medians(Json& json, const Comparison& comparison, Side side) {
  const auto put = [&](std::string_view key, llvm::function_ref<double(const RunFigures&)> figure) {
    page::put_column(json, key, comparison.functions, [&](const ComparedFunction& function) {
      const std::optional<RunFigures>& figures = function.*side;
      return figures ? figure(*figures) : 0;
    });
  };
  put("marks", [](const RunFigures& each) { return static_cast<double>(marks_of_run(each)); });
  put("calls",
      [](const RunFigures& each) { return each.calls().value_or(each.library_calls).median; });
  const auto put_figure = [&](const char* key, Figure figure) {
    put_by_metric(json, key, comparison, [&](const std::string& name, MetricId metric) {
      put(name, [&](const RunFigures& each) { return std::round((each.*figure)[metric].median); });
    });
  };
  put_figure("self", &RunFigures::self);
  put_figure("total", &RunFigures::total);
}

// Samples miss a function by chance, so being on one side only does not make its time a change.
bool stands_out(const Comparison& comparison, const ComparedFunction& function, MetricId metric,
                Figure figure) {
  const std::optional<RunFigures>& one = function.after ? function.after : function.before;
  if ((function.before && function.after) || !one || one->counted ||
      comparison.metrics[metric].is_exact()) {
    return analysis::is_sure_change(comparison, function, metric, figure);
  }
  return one->total[kElapsed].median > one->total_error_ns;
}

void put_changes(Json& json, const Comparison& comparison) {
  const auto put = [&](const char* key,
                       llvm::function_ref<double(const ComparedFunction&, MetricId)> figure) {
    put_by_metric(json, key, comparison, [&](const std::string& name, MetricId metric) {
      page::put_column(json, name, comparison.functions,
                       [&](const ComparedFunction& each) { return figure(each, metric); });
    });
  };
  put("selfIsSure", [&](const ComparedFunction& function, MetricId metric) {
    return stands_out(comparison, function, metric, &RunFigures::self) ? 1.0 : 0.0;
  });
  put("totalIsSure", [&](const ComparedFunction& function, MetricId metric) {
    return stands_out(comparison, function, metric, &RunFigures::total) ? 1.0 : 0.0;
  });
  put("moreCalls", [](const ComparedFunction& function, MetricId metric) {
    if (!function.before || !function.after) return 0.0;
    const std::optional<analysis::Growth> growth =
        analysis::split_growth(*function.before, *function.after, metric, &RunFigures::total);
    return growth ? std::round(growth->more_calls) : 0.0;
  });
}

// Each sentence is said once.
void put_banners(Json& json, const Comparison& comparison, const std::vector<Verdict>& verdicts) {
  std::set<std::string> said;
  json.lines("gates", verdicts, [&](Json& line, const Verdict& verdict) {
    line.field("passed", verdict.passed());
    std::vector<std::string> lines = explain(verdict, comparison);
    for (const std::string& obstacle : verdict.obstacles) {
      if (!said.insert(obstacle).second) std::erase(lines, "  " + obstacle);
    }
    page::put_texts(line, "lines", lines);
  });
  std::vector<std::string> warnings = comparison.obstacles;
  warnings.insert(warnings.end(), comparison.warnings.begin(), comparison.warnings.end());
  for (const std::string& obstacle : comparison.time_obstacles) {
    // Too few runs matter only to a gate, and the page's heading gives their number.
    if (!obstacle.starts_with(comparison.before.path + " has ") &&
        !obstacle.starts_with(comparison.after.path + " has ")) {
      warnings.push_back(obstacle);
    }
  }
  std::erase_if(warnings, [&](const std::string& each) { return !said.insert(each).second; });
  page::put_texts(json, "warnings", warnings);
  page::put_texts(json, "notes", comparison.filtered.notes);
}

void put_side(Json& json, const char* key, const Comparison& comparison, const ComparedSide& side,
              Side figures_of) {
  const auto& frames = comparison.frames.nodes;
  page::put_group(json, key, [&](Json& line) {
    line.field("path", printable(side.path));
    line.field("runs", side.runs);
    page::put_values(line, comparison.metrics, comparison.shown, frames.ids(), side.self);
    page::put_column(line, "marks", frames.ids(), [&](NodeId id) -> std::int64_t {
      const std::optional<RunFigures>& figures =
          comparison.functions[frames[id].function].*figures_of;
      if (!figures || (side.self.at(id, kCalls) <= 0 && side.total.at(id, kElapsed) <= 0)) return 0;
      return marks_of_run(*figures);
    });
    line.attributeObject("medians", [&] { put_medians(line, comparison, figures_of); });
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

std::string html_diff(const Comparison& comparison, const std::vector<Verdict>& verdicts) {
  const std::vector<std::string> brief = brief_names_of(comparison);
  return page::with_data(page::kDiff, [&](Json& json) {
    put_banners(json, comparison, verdicts);
    page::put_metric_choice(json, comparison.metrics, comparison.shown, comparison.metric);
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
    page::put_group(json, "changes", [&](Json& line) { put_changes(line, comparison); });
    put_side(json, "before", comparison, comparison.before, &ComparedFunction::before);
    put_side(json, "after", comparison, comparison.after, &ComparedFunction::after);
  });
}

}  // namespace arcprof::formats
