#include "tools/analysis/views/latency.h"

#include <algorithm>
#include <cmath>

namespace arcprof::analysis {
namespace {

using profile::CallPart;

constexpr double kLeastRepresentedShare = 0.75;
constexpr double kFewestDrawnCalls = 20;
constexpr double kFewestDrawnBeyond = 5;  // a percentile, as may be expected of the sample
constexpr double kMostDoubt = 0.05;
constexpr double kShortestInIntervalCosts = 3;

std::uint64_t whole_calls(double calls) {
  return static_cast<std::uint64_t>(std::min(calls, 0x1p63));
}

// A hidden function's time counts as its caller's.
std::vector<CallPart> shown_parts(const std::vector<CallPart>& parts, const CallGraph& graph) {
  const auto shown = [&](FunctionId id) {
    return graph.vertex_of.translate(id) != kNone ? id : kNone;
  };
  std::vector<CallPart> result;
  for (CallPart part : parts) {
    part.caller = shown(part.caller);
    if (shown(part.function) == kNone) part.function = std::exchange(part.caller, kNone);
    profile::add_part(result, part);
  }
  profile::sort_largest_first(result);
  return result;
}

LatencySummary summary_of(profile::Latency sum, const CallGraph& graph, double interval_cost_ns) {
  const Vertex& vertex = graph.vertices[graph.vertex_of[sum.function]];
  sum.calls = static_cast<double>(vertex.calls);  // some threads may have timed none
  LatencySummary summary;
  summary.function = sum.function;
  summary.calls = vertex.calls;
  summary.timed_calls = std::min(whole_calls(sum.timed.calls()), vertex.calls);
  summary.untimed_calls = whole_calls(sum.untimed_calls());
  summary.lacks_tail_call = vertex.hides_tail_call;
  summary.histogram = sum.timed;
  const double represented = sum.estimated.calls();
  if (summary.is_sampled() && sum.drawn_calls >= kFewestDrawnCalls &&
      represented >= kLeastRepresentedShare * sum.untimed_calls()) {
    summary.drawn_calls = std::min(whole_calls(sum.drawn_calls), summary.timed_calls);
    summary.histogram.add(sum.estimated, sum.untimed_calls() / represented);
  }
  summary.max_ns =
      !sum.slowest.empty() ? sum.slowest.front().duration_ns : sum.timed.at_rank(sum.timed.calls());
  const std::optional<double> median_ns = summary.percentile(0.5);
  summary.resolution_ns = kShortestInIntervalCosts * interval_cost_ns;
  summary.below_resolution = median_ns && *median_ns < summary.resolution_ns;
  // Of the calls that were too short for a record, each thread knows only its slowest.
  for (profile::SlowCall& call : sum.slowest) {
    if (summary.slowest.empty() || !call.parts.empty()) summary.slowest.push_back(std::move(call));
  }
  summary.bands = std::move(sum.bands);
  for (profile::SlowCall& call : summary.slowest) {
    if (graph.vertex_of.translate(call.caller) == kNone) call.caller = kNone;
    call.parts = shown_parts(call.parts, graph);
    call.is_lower_bound |= summary.lacks_tail_call;
  }
  for (profile::DurationBand& band : summary.bands) band.parts = shown_parts(band.parts, graph);
  return summary;
}

std::vector<DurationBin> bins_at(const profile::Histogram& histogram,
                                 const std::vector<double>& steps, double factor) {
  std::size_t step = 0;
  double decade = 1;
  DurationBin bin{0, 1};
  std::vector<DurationBin> bins;
  for (const profile::Histogram::Bucket& bucket : histogram.buckets()) {
    while (bucket.ns() >= bin.to_ns) {
      if (!bins.empty() || bin.calls > 0) bins.push_back(bin);
      if (++step == steps.size()) {
        step = 0;
        decade *= factor;
      }
      bin = {bin.to_ns, decade * steps[step]};
    }
    bin.calls += bucket.calls;
  }
  if (bin.calls > 0) bins.push_back(bin);
  return bins;
}

}  // namespace

std::optional<double> LatencySummary::percentile(double share) const {
  if (timed_calls == 0) return std::nullopt;
  const auto untimed = static_cast<double>(untimed_calls);
  const double all = histogram.calls() + (drawn_calls != 0 ? 0 : untimed);
  const double rank = std::ceil(share * all * (1 - 1e-12));
  const auto at = [&](double place) {
    return place >= histogram.calls() ? max_ns : std::min(histogram.at_rank(place), max_ns);
  };
  // So many calls may lie anywhere. That does no harm where all near the rank took about as long.
  const double unknown =
      drawn_calls != 0 ? kFewestDrawnBeyond * untimed / static_cast<double>(drawn_calls) : untimed;
  if (unknown > (1 - share) * all) return std::nullopt;
  if (drawn_calls == 0 && (rank <= unknown || at(rank) > (1 + 2 * kMostDoubt) * at(rank - unknown)))
    return std::nullopt;
  return at(drawn_calls != 0 ? rank : rank - std::floor(unknown / 2));
}

Latencies summarize_latency(const profile::Profile& profile, const CallTree& tree,
                            const CallGraph& graph, const std::vector<bool>& threads) {
  std::map<VertexId, profile::Latency> sums;
  for (const profile::Latency& latency : tree.latencies) {
    const VertexId vertex = graph.vertex_of[latency.function];
    if (vertex == kNone || (!threads.empty() && !threads[latency.thread])) continue;
    sums[vertex].function = latency.function;
    sums[vertex].add(latency);
  }
  double interval_cost_ns = 0;
  for (const profile::Process& process : profile.processes)
    interval_cost_ns = std::max(interval_cost_ns, process.interval_cost_ns);
  Latencies latencies;
  for (auto& [vertex, sum] : sums) {
    if (sum.calls <= static_cast<double>(graph.vertices[vertex].calls))
      latencies.emplace(vertex, summary_of(std::move(sum), graph, interval_cost_ns));
  }
  return latencies;
}

std::vector<DurationBin> bin_durations(const profile::Histogram& histogram, std::size_t most) {
  const std::vector<double> scales[] = {
      {1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.4, 8}, {1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}};
  for (const std::vector<double>& steps : scales) {
    if (std::vector<DurationBin> bins = bins_at(histogram, steps, 10); bins.size() <= most)
      return bins;
  }
  for (double factor = 10;; factor *= 10) {
    std::vector<DurationBin> bins = bins_at(histogram, {1}, factor);
    if (bins.size() <= std::max<std::size_t>(most, 2)) return bins;
  }
}

}  // namespace arcprof::analysis
