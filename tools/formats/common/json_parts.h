// The members that several JSON documents have.
#pragma once

#include <vector>

#include "tools/formats/common/results.h"
#include "tools/support/json.h"

namespace arcprof::formats {

inline void put_filter(Json& json, const analysis::Filter& filter) {
  json.field_if(!filter.empty(), "filter", [&] {
    json.line([&](Json& line) {
      line.field("thread", filter.threads);
      line.field("focus", filter.focus);
      line.field("hide", filter.hide);
    });
  });
}

inline void put_metrics(Json& json, const profile::Metrics& all,
                        const std::vector<MetricId>& shown) {
  json.lines("metrics", shown, [&](Json& line, MetricId id) {
    const profile::Metric& metric = all[id];
    line.field("name", metric.name);
    line.field("unit", metric.is_time()                       ? "ns"
                       : metric.unit == profile::Unit::kBytes ? "bytes"
                                                              : "count");
    line.field("exact", metric.is_exact());
    line.field("sampled", metric.sampled);
  });
}

// An object with a member for each metric, whose value `write` gives.
template <typename Write>
void put_by_metric(Json& json, const char* key, const profile::Metrics& all,
                   const std::vector<MetricId>& shown, Write write) {
  json.attributeObject(key, [&] {
    for (const MetricId id : shown) json.field(all[id].name, [&] { write(id); });
  });
}

}  // namespace arcprof::formats
