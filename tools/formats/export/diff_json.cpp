#include "tools/formats/export/diff_json.h"

#include <cmath>

#include "tools/formats/common/json_parts.h"

namespace arcprof::formats {
namespace {

using analysis::Comparison;
using analysis::Regression;
using analysis::RunFigures;
using analysis::Spread;

void put_range(Json& json, const Spread& spread) {
  json.put(std::array{whole_number(spread.least), whole_number(spread.most)});
}

void put_median(Json& json, const Spread& spread) { json.put(whole_number(spread.median)); }

void put_usual_figures(Json& json, const RunFigures& figures, void (*put)(Json&, const Spread&)) {
  json.field_if(figures.counted, "calls", [&] { put(json, figures.self[kCalls]); });
  json.field("self_ns", [&] { put(json, figures.self[kElapsed]); });
  json.field("total_ns", [&] { put(json, figures.total[kElapsed]); });
  json.field("running_ns", [&] { put(json, figures.total[kRunning]); });
}

void put_figures(Json& json, const char* key, const std::optional<RunFigures>& figures,
                 const Comparison& comparison) {
  if (!figures) return json.field(key, nullptr);
  json.attributeObject(key, [&] {
    put_usual_figures(json, *figures, put_median);
    json.field("estimated", figures->estimated);
    json.attributeObject("latency", [&] {
      for (std::size_t index = 0; index < analysis::kPercentiles.size(); ++index) {
        const std::optional<Spread>& spread = figures->percentiles[index];
        json.field_if(spread.has_value(), std::string(analysis::kPercentiles[index].key) + "_ns",
                      whole_number(spread.value_or(Spread()).median));
      }
    });
    json.attributeObject("range", [&] { put_usual_figures(json, *figures, put_range); });
    put_by_metric(json, "metrics", comparison.metrics, comparison.shown, [&](MetricId metric) {
      json.object([&] {
        json.field_if(metric != kCalls || figures->counted, "self",
                      whole_number(figures->self[metric].median));
        json.field("total", whole_number(figures->total[metric].median));
      });
    });
  });
}

void put_side(Json& json, const char* key, const analysis::ComparedSide& side,
              const Comparison& comparison) {
  json.field(key, [&] {
    json.line([&](Json& line) {
      line.field("path", side.path);
      line.field("runs", side.runs);
      line.field("commands", side.commands);
      put_figures(line, "whole", side.whole, comparison);
    });
  });
}

void put_growth(Json& json, const std::optional<analysis::Growth>& growth) {
  if (!growth) return json.put(nullptr);
  json.object([&] {
    json.field("more_calls", std::llround(growth->more_calls));
    json.field("dearer_calls", std::llround(growth->dearer_calls));
  });
}

void put_changes(Json& json, const char* key, const std::vector<Regression>& changes,
                 const Comparison& comparison) {
  json.lines(key, changes, [&](Json& line, const Regression& change) {
    line.field_if(change.function != kNone, "function", Id{change.function});
    line.field("figure", change.percentile != nullptr ? std::string(change.percentile->key) + "_ns"
                         : change.metric == kElapsed  ? "total_ns"
                         : change.metric == kRunning  ? "running_ns"
                                                      : comparison.metrics[change.metric].name);
    line.field("old", whole_number(change.before.median));
    line.field("new", whole_number(change.after.median));
    line.field("growth", [&] { put_growth(line, change.growth); });
    const FunctionId caller =
        change.function != kNone ? busier_caller(comparison, change.function) : kNone;
    line.field_if(caller != kNone, "busier_caller", Id{caller});
    if (change.metric < profile::kStandardMetrics) return;
    line.field("with_callees", change.is_total);
    line.field("lines", change.lines);
  });
}

void put_verdict(Json& json, const analysis::Verdict& verdict, const Comparison& comparison) {
  using Gate = analysis::Verdict::Gate;
  json.field("gate", verdict.gate == Gate::kFailCalls  ? "calls"
                     : verdict.gate == Gate::kFailTime ? "time"
                                                       : verdict.metric);
  json.field("percent", verdict.percent);
  json.field("passed", verdict.passed());
  json.field("obstacles", verdict.obstacles);
  put_changes(json, "regressions", verdict.regressions, comparison);
  put_changes(json, "undecided", verdict.undecided, comparison);
  if (verdict.reach && verdict.passed())
    json.field("least_percent_seen", whole_number(std::ceil(verdict.reach->whole)));
}

}  // namespace

std::string diff_json(const Comparison& comparison,
                      const std::vector<analysis::Verdict>& verdicts) {
  std::vector<std::string> warnings = comparison.warnings;
  warnings.insert(warnings.end(), comparison.obstacles.begin(), comparison.obstacles.end());
  return Json::document([&](Json& json) {
    json.field("schema", 1);
    put_filter(json, comparison.filtered.filter);
    put_metrics(json, comparison.metrics, comparison.shown);
    put_side(json, "old", comparison.before, comparison);
    put_side(json, "new", comparison.after, comparison);
    json.lines("functions", comparison.functions.ids(), [&](Json& line, FunctionId id) {
      const analysis::ComparedFunction& function = comparison.functions[id];
      line.field("id", Id{id});
      line.field("name", function.full_name);
      line.field("symbol", function.symbol);
      line.field("object", function.object);
      line.field_if(!function.file.empty(), "file", function.file);
      line.field("status", !function.before ? "new" : function.after ? "matched" : "vanished");
      put_figures(line, "old", function.before, comparison);
      put_figures(line, "new", function.after, comparison);
      if (!function.before || !function.after) return line.field("growth", nullptr);
      put_by_metric(line, "growth", comparison.metrics, comparison.shown, [&](MetricId metric) {
        put_growth(line, split_growth(*function.before, *function.after, metric));
      });
    });
    json.lines("gates", verdicts, [&](Json& line, const analysis::Verdict& verdict) {
      put_verdict(line, verdict, comparison);
    });
    json.field("warnings", warnings);
  });
}

}  // namespace arcprof::formats
