#include "tools/formats/export/latency_json.h"

#include "tools/formats/common/results.h"

namespace arcprof::formats {
namespace {

void put_slow_call(Json& json, const profile::SlowCall& call, const analysis::CallGraph& graph) {
  json.field("start_ns", whole_number(call.start_ns));
  json.field("duration_ns", whole_number(call.duration_ns));
  json.field("lower_bound", call.is_lower_bound);
  json.field("pid", call.pid);
  json.field_if(call.tid != 0, "tid", call.tid);
  json.field_if(call.caller != kNone, "caller", Id{graph.vertex_of.translate(call.caller)});
  const profile::CallPart sum = profile::sum_of(call.parts);
  json.field_if(!call.parts.empty(), "running_ns", whole_number(sum.running_ns));
  json.field_if(!call.parts.empty(), "blocked_ns", whole_number(sum.blocked_ns));
  json.field_if(!call.parts.empty(), "preempted_ns", whole_number(sum.preempted_ns));
  json.attributeArray("inside", [&] {
    for (const profile::CallPart& part : profile::by_function(call.parts)) {
      if (part.function == kNone) continue;
      json.object([&] {
        json.field("function", Id{graph.vertex_of[part.function]});
        json.field("self_ns", whole_number(part.ns()));
        json.field("blocked_ns", whole_number(part.blocked_ns));
        json.field("preempted_ns", whole_number(part.preempted_ns));
      });
    }
  });
}

}  // namespace

void put_latency(Json& json, const analysis::LatencySummary& latency,
                 const analysis::CallGraph& graph) {
  json.object([&] {
    json.field("timed_calls", latency.timed_calls);
    json.field("untimed_calls", latency.untimed_calls);
    json.field("drawn_calls", latency.drawn_calls);
    for (const analysis::Percentile& percentile : analysis::kPercentiles) {
      const std::optional<double> ns = latency.percentile(percentile.share);
      json.field_if(ns.has_value(), std::string(percentile.key) + "_ns",
                    whole_number(ns.value_or(0)));
    }
    json.field("max_ns", whole_number(latency.max_ns));
    json.field("max_is_lower_bound", latency.is_max_a_bound());
    json.field("lacks_tail_call", latency.lacks_tail_call);
    json.field("below_resolution", latency.below_resolution);
    json.attributeArray("slowest", [&] {
      for (const profile::SlowCall& call : latency.slowest)
        json.object([&] { put_slow_call(json, call, graph); });
    });
  });
}

}  // namespace arcprof::formats
