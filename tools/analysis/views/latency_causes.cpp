#include "tools/analysis/views/latency_causes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>

namespace arcprof::analysis {
namespace {

using profile::CallPart;
using Parts = std::vector<CallPart>;

// The runtime does not look inside a shorter call.
constexpr double kShortestExplainedNs = 7'700;
constexpr double kLeastSlowRatio = 1.25;  // to a typical call
constexpr double kTailShare = 0.01;

void add_parts(Parts& sum, const Parts& parts, double factor = 1) {
  for (const CallPart& part : parts) profile::add_part(sum, part, factor);
}

Parts scaled_to(Parts parts, double ns) {
  const double whole_ns = profile::sum_of(parts).ns();
  if (whole_ns <= 0) return {};
  for (CallPart& part : parts) {
    for (double* state : {&part.running_ns, &part.blocked_ns, &part.preempted_ns})
      *state *= ns / whole_ns;
  }
  return parts;
}

// A call of this length, by the bands that lie around it or else next to it. Empty if none does.
Parts call_like(const LatencySummary& latency, double ns) {
  Parts parts;
  for (const double octaves : {0.5, 1.5}) {
    if (!parts.empty() || ns < kShortestExplainedNs) break;
    for (const profile::DurationBand& band : latency.bands) {
      if (std::abs(std::log2(ns / band.ns())) <= octaves) add_parts(parts, band.parts);
    }
  }
  return scaled_to(parts, ns);
}

// What is left of all calls without the long ones, which can outweigh the rest many times.
Parts without_long_calls(Parts parts, const LatencySummary& latency, double median_ns) {
  Parts long_calls;
  for (const profile::Histogram::Bucket& bucket : latency.histogram.buckets()) {
    if (bucket.ns() > 2 * median_ns)
      add_parts(long_calls, call_like(latency, bucket.ns()), bucket.calls);
  }
  for (const profile::SlowCall& call : latency.slowest) {
    if (call.is_lower_bound && !latency.lacks_tail_call) add_parts(long_calls, call.parts);
  }
  long_calls = profile::by_function(long_calls);
  for (CallPart& part : parts) {
    const auto same = std::ranges::find(long_calls, part.function, &CallPart::function);
    if (same != long_calls.end()) part.add(*same, -1);
    part.running_ns = std::max(part.running_ns, 0.0);
    part.blocked_ns = median_ns < kShortestExplainedNs ? 0 : std::max(part.blocked_ns, 0.0);
    part.preempted_ns = 0;
  }
  std::erase_if(parts, [](const CallPart& part) { return part.ns() <= 0; });
  return parts;
}

struct SlowTime {
  double calls = 0;
  double ns = 0;
  Parts parts{};  // of as much of that as is explained

  [[nodiscard]] double extra_ns(double typical_ns) const { return ns - calls * typical_ns; }
};

SlowTime time_of(std::span<const profile::SlowCall> calls, double least_ns) {
  SlowTime time;
  for (const profile::SlowCall& call : calls) {
    if (call.duration_ns < least_ns || call.parts.empty()) break;
    time.calls += 1;
    time.ns += call.duration_ns;
    add_parts(time.parts, call.parts);
  }
  return time;
}

SlowTime time_above_p99(const LatencySummary& latency) {
  const double calls = std::floor(kTailShare * latency.histogram.calls());
  if (calls < 1 || !latency.percentile(1 - kTailShare)) return {};
  if (!latency.is_sampled() && calls <= static_cast<double>(latency.slowest.size())) {
    SlowTime known = time_of(std::span(latency.slowest).first(static_cast<std::size_t>(calls)), 0);
    if (known.calls == calls) return known;
  }
  SlowTime time;
  const auto& buckets = latency.histogram.buckets();
  for (auto bucket = buckets.rbegin(); bucket != buckets.rend() && time.calls < calls; ++bucket) {
    const double taken = std::min(bucket->calls, calls - time.calls);
    time.calls += taken;
    time.ns += taken * bucket->ns();
    add_parts(time.parts, call_like(latency, bucket->ns()), taken);
  }
  return time;
}

std::vector<LatencyCause> causes_in(const SlowTime& time, const Parts& typical) {
  using State = LatencyCause::State;
  std::map<std::pair<State, FunctionId>, LatencyCause> sums;  // with nanoseconds for their shares
  const auto add = [&](Parts parts, double factor) {
    profile::sort_largest_first(parts);
    for (const CallPart& part : parts) {
      const LatencyCause states[] = {
          {State::kOnCpu, part.function, part.caller, kNone, part.running_ns},
          {State::kBlocked, part.function, part.caller, part.wait_kind, part.blocked_ns},
          {State::kPreempted, kNone, kNone, kNone, part.preempted_ns}};
      for (LatencyCause cause : states) {
        const double ns = factor * std::exchange(cause.share, 0);
        if (ns != 0)
          sums.try_emplace({cause.state, cause.function}, cause).first->second.share += ns;
      }
    }
  };
  const double explained = profile::sum_of(time.parts).ns() / time.ns;
  add(time.parts, 1);
  add(typical, -time.calls * explained);
  double whole_ns = std::max((1 - explained) * time.extra_ns(profile::sum_of(typical).ns()), 0.0);
  std::vector<LatencyCause> causes;
  for (const auto& [key, cause] : sums) {
    if (cause.share <= 0) continue;
    whole_ns += cause.share;
    causes.push_back(cause);
  }
  for (LatencyCause& cause : causes) cause.share /= whole_ns;
  std::ranges::sort(causes, {}, [](const LatencyCause& cause) {
    return std::tuple(-cause.share, cause.state, cause.function);
  });
  return causes;
}

}  // namespace

TypicalCalls::TypicalCalls(const profile::Profile& profile, const CallTree& tree)
    : profile_(profile), tree_(tree), children_(tree), outermost_(profile.functions.size()) {
  for (const NodeId id : tree.nodes.ids()) {
    if (tree.nodes[id].outermost()) outermost_[tree.nodes[id].function].push_back(id);
  }
}

// The time of uninstrumented code goes to its caller, as it does in single calls.
Parts TypicalCalls::all_calls_of(FunctionId function) const {
  std::vector<std::pair<NodeId, FunctionId>> pending;  // with the function that gets its time
  for (const NodeId id : outermost_[function]) pending.emplace_back(id, function);
  std::map<FunctionId, CallPart> sums;
  while (!pending.empty()) {
    const auto [id, owner] = pending.back();
    pending.pop_back();
    sums[owner].add({.running_ns = tree_.self.at(id, kRunning),
                     .blocked_ns = tree_.self.at(id, profile::kBlocked)});
    for (NodeId child = children_.first(id); child != kNone; child = children_.next[child]) {
      const FunctionId callee = tree_.nodes[child].function;
      // Most of a large tree has no time.
      if (tree_.total.at(child, kElapsed) > 0)
        pending.emplace_back(child, profile_.functions[callee].has_contexts() ? callee : owner);
    }
  }
  Parts parts;
  for (auto& [owner, sum] : sums) {
    sum.function = owner;
    parts.push_back(sum);
  }
  return parts;
}

Parts TypicalCalls::of(const LatencySummary& latency) const {
  const std::optional<double> median_ns = latency.percentile(0.5);
  if (!median_ns) return {};
  Parts parts;
  // Among few calls, the median is one of the slowest.
  for (const profile::SlowCall& call : latency.slowest) {
    if (std::abs(call.duration_ns - *median_ns) <= 0.05 * *median_ns) add_parts(parts, call.parts);
  }
  if (parts.empty()) parts = call_like(latency, *median_ns);
  if (parts.empty())
    parts = without_long_calls(all_calls_of(latency.function), latency, *median_ns);
  if (parts.empty()) parts = {{.function = latency.function, .running_ns = 1}};
  parts = scaled_to(parts, *median_ns);
  profile::sort_largest_first(parts);
  return parts;
}

LatencyCauses find_latency_causes(const LatencySummary& latency, const Parts& typical) {
  const Parts usual = latency.calls > 1 ? typical : Parts();
  const double typical_ns = profile::sum_of(usual).ns();
  const SlowTime tail = time_above_p99(latency);
  const SlowTime slowest = time_of(latency.slowest, kLeastSlowRatio * typical_ns);
  // A sample of the calls has most likely missed a rare stall.
  const bool tail_tells =
      tail.ns > kLeastSlowRatio * tail.calls * typical_ns &&
      profile::sum_of(tail.parts).ns() >= tail.ns / 2 &&
      (!latency.is_sampled() || tail.extra_ns(typical_ns) >= slowest.extra_ns(typical_ns));
  const SlowTime& chosen = tail_tells ? tail : slowest;
  return {tail_tells, chosen.calls, typical_ns > 0,
          chosen.ns > 0 ? causes_in(chosen, usual) : std::vector<LatencyCause>()};
}

}  // namespace arcprof::analysis
