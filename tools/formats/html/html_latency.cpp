#include "tools/formats/html/html_latency.h"

#include <algorithm>

#include "tools/formats/common/latency_text.h"

namespace arcprof::formats::page {
namespace {

constexpr std::size_t kHistogramBars = 32;
constexpr std::size_t kMostCallParts = 6;

void put_part(Json& json, const analysis::CallGraph& graph, const profile::CallPart& part) {
  json.value(llvm::json::Array{index(graph.vertex_of.translate(part.function)),
                               whole_number(part.running_ns), whole_number(part.blocked_ns),
                               whole_number(part.preempted_ns)});
}

void put_parts(Json& json, const char* key, const analysis::CallGraph& graph,
               const std::vector<profile::CallPart>& parts) {
  json.attributeArray(key, [&] {
    profile::CallPart rest;
    std::size_t shown = 0;
    for (const profile::CallPart& part : profile::by_function(parts)) {
      if (part.function != kNone && shown++ < kMostCallParts) {
        put_part(json, graph, part);
      } else {
        rest.add(part);
      }
    }
    if (rest.ns() > 0) put_part(json, graph, rest);
  });
}

void put_slow_call(Json& json, const analysis::CallGraph& graph, const profile::SlowCall& call) {
  json.field("duration", whole_number(call.duration_ns));
  json.field("isBound", call.is_lower_bound);
  json.field("at", whole_number(call.start_ns));
  json.field("pid", call.pid);
  json.field("tid", call.tid);
  json.field("caller", index(graph.vertex_of.translate(call.caller)));
  put_parts(json, "parts", graph, call.parts);
}

}  // namespace

void put_latency(Json& json, const Results& results, const analysis::LatencySummary& latency,
                 const analysis::TypicalCalls& typical_calls,
                 const std::vector<std::string>& names) {
  json.field("coverage", describe_coverage(latency));
  json.field("advice", advise_timing(results, latency));
  // These two take long to find, and most functions have no slow call that they would explain.
  const bool is_explained = std::ranges::any_of(
      latency.slowest, [](const profile::SlowCall& call) { return !call.parts.empty(); });
  const auto typical = is_explained ? typical_calls.of(latency) : std::vector<profile::CallPart>();
  json.field("verdict", is_explained ? latency_verdict(results, latency, typical, names) : "");
  put_parts(json, "typical", results.graph, typical);
  json.field("isSampled", latency.is_sampled());
  json.field("lacksTailCall", latency.lacks_tail_call);
  json.field("max", whole_number(latency.max_ns));
  json.attributeObject("percentiles", [&] {
    for (const analysis::Percentile& percentile : analysis::kPercentiles) {
      if (const std::optional<double> ns = latency.percentile(percentile.share))
        json.field(percentile.name, whole_number(*ns));
    }
  });
  json.attributeArray("bins", [&] {
    if (!latency.has_distribution()) return;
    for (const auto& bin : analysis::bin_durations(latency.histogram, kHistogramBars)) {
      json.value(llvm::json::Array{whole_number(bin.from_ns), whole_number(bin.to_ns),
                                   whole_number(bin.calls)});
    }
  });
  json.attributeArray("slowest", [&] {
    for (const profile::SlowCall& call : latency.slowest)
      json.object([&] { put_slow_call(json, results.graph, call); });
  });
}

}  // namespace arcprof::formats::page
