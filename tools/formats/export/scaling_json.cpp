#include "tools/formats/export/scaling_json.h"

#include <cmath>

#include "tools/formats/common/measure.h"
#include "tools/support/json.h"

namespace arcprof::formats {
namespace {

void put_decimal(Json& json, const char* key, std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return json.field(key, nullptr);
  json.field(key, [&] { json.rawValue(std::to_string(*value)); });
}

void put_series(Json& json, const analysis::Series& series) {
  const auto of_fit = [&](double analysis::PowerFit::* figure) {
    return series.fit ? std::optional(*series.fit.*figure) : std::nullopt;
  };
  put_decimal(json, "exponent", of_fit(&analysis::PowerFit::exponent));
  put_decimal(json, "r_squared", of_fit(&analysis::PowerFit::r_squared));
  put_decimal(json, "worst_error", of_fit(&analysis::PowerFit::worst_error));
  json.field("fit", !series.fit ? "none" : series.fit->is_poor() ? "poor" : "good");
  json.attributeArray("values", [&] {
    for (const double value : series.values) json.put(whole_number(value));
  });
}

}  // namespace

std::string scaling_json(const analysis::Scaling& scaling) {
  return Json::document([&](Json& json) {
    json.field("schema", 1);
    json.field("metric", scaling.metric.name);
    json.field("sizes", scaling.sizes);
    json.field("whole", [&] { json.line([&](Json& line) { put_series(line, scaling.whole); }); });
    json.lines("functions", scaling.functions,
               [&](Json& line, const analysis::ScaledFunction& function) {
                 line.field("name", function.built.name);
                 line.field("symbol", function.built.symbol);
                 line.field("object", function.built.object_path);
                 line.field("metric", function.share ? scaling.metric.name : "calls");
                 put_series(line, function.series());
                 line.field("superlinear", function.is_superlinear());
                 put_decimal(line, "percent", function.share);
                 put_decimal(line, "percent_at_10x", function.forecast_share);
                 line.attributeObject("calls", [&] { put_series(line, function.calls); });
               });
    json.field("warnings", scaling.warnings);
  });
}

}  // namespace arcprof::formats
