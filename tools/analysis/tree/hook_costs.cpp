#include "tools/analysis/tree/hook_costs.h"

#include <cmath>

namespace arcprof::analysis {
namespace {

// With this many, samples tell a cost better than the calibration, which ran with warm caches.
constexpr double kSamplesToMeasure = 16;
constexpr double kBriefIntervalNs = 2'000;
// A span's hooks are taken to cost what all do, until it has about this many samples in them.
constexpr double kSamplesToOutweighAverage = 8;
constexpr double kDeviationsToProveExcess = 2;
// For profiles that lack the cost of a bare call: the part of a hook's samples that is the
// program's.
constexpr double kUnmeasuredHiddenShare = 0.4;

// A timed call runs half of its inline hooks in each of two intervals.
double hooks_run(const Span& span) { return span.untimed_calls + span.intervals / 2; }

bool has_own_runtime_cost(const Span& span) {
  return span.weights.runtime_samples >= kSamplesToMeasure &&
         span.weights.program + span.weights.hooks > 0;
}

bool is_brief(const Span& span) {
  return span.busy_ns() < kBriefIntervalNs * span.intervals && !has_own_runtime_cost(span);
}

struct BriefSpans {
  std::vector<std::pair<float, float>> busy_and_intervals;
  double busy_ns = 0;
  Weights weights;

  // The cost at which as much comes off as samples have found, though no span goes below 0.
  [[nodiscard]] double interval_cost_ns(double calibrated_ns) const {
    constexpr int kRounds = 8;
    if (weights.runtime_samples < kSamplesToMeasure || weights.all() <= 0) return calibrated_ns;
    double cost_ns = calibrated_ns;
    for (int round = 0; round < kRounds; ++round) {
      double missing_ns = busy_ns * weights.runtime / weights.all();
      double open_intervals = 0;
      for (const auto& [busy, intervals] : busy_and_intervals) {
        missing_ns -= std::min<double>(busy, intervals * cost_ns);
        if (busy > intervals * cost_ns) open_intervals += intervals;
      }
      if (missing_ns <= 0 || open_intervals == 0) break;
      cost_ns += missing_ns / open_intervals;
    }
    return cost_ns;
  }
};

}  // namespace

HookCosts::HookCosts(Spans& spans) : spans_(spans), costs_(spans.profile().processes.size()) {
  measure_intervals();
  find_stalls();
  measure_hooks();
}

// Each of very many contexts has too few samples to tell, and their hooks miss the caches.
void HookCosts::measure_intervals() {
  const profile::Profile& profile = spans_.profile();
  profile::List<profile::ProcessId, BriefSpans> brief(costs_.size());
  spans_.for_each([&](const Span& span) {
    if (!is_brief(span) || profile.contexts[span.leader].system_site ||
        !spans_.process_of(span.leader).refined_times) {
      return;
    }
    BriefSpans& all = brief[spans_.process_id(span.leader)];
    all.busy_and_intervals.emplace_back(span.busy_ns(), span.intervals);
    all.busy_ns += span.busy_ns();
    all.weights.add(span.weights);
  });
  for (const profile::ProcessId id : costs_.ids())
    costs_[id].brief_interval_ns =
        brief[id].interval_cost_ns(profile.processes[id].interval_cost_ns);
}

// An inline hook cannot well cost more than a reading of the clock through the runtime does.
void HookCosts::find_stalls() {
  const profile::Profile& profile = spans_.profile();
  for (const profile::Sample& sample : profile.samples) {
    if (!sample.in_hook || sample.in_runtime || !spans_.process_of(sample.context).refined_times)
      continue;
    HookSamples& found = in_hooks_[context_of(sample)];
    found.samples.push_back(&sample);
    found.weights.add(sample);
  }
  for (auto& [index, found] : in_hooks_) {
    const profile::ContextId id(index);
    const double hooks =
        spans_.untimed_calls(id) + static_cast<double>(profile.contexts[id].intervals);
    const double most_ns = hooks * costs_[spans_.process_id(id)].brief_interval_ns;
    const double sample_ns = found.weights.hooks / std::max(found.weights.samples, 1.0);
    const double chance_ns =
        kDeviationsToProveExcess * std::sqrt(sample_ns * (most_ns + sample_ns));
    if (found.weights.hooks > most_ns + chance_ns)
      found.stall_share = 1 - most_ns / found.weights.hooks;
  }
}

double HookCosts::stall_weight(const Span& span) const {
  if (span.weights.hooks == 0) return 0;
  const auto stalls_in = [&](profile::ContextId id) {
    const auto found = in_hooks_.find(id);
    return found != in_hooks_.end() ? found->second.stall_share * found->second.weights.hooks : 0;
  };
  double weight = stalls_in(span.leader);
  for (const profile::ContextId id : span.members) weight += stalls_in(id);
  return weight;
}

void HookCosts::measure_hooks() {
  struct Sums {
    Weights weights;
    double hooks = 0;
  };
  profile::List<profile::ProcessId, Sums> sums(costs_.size());
  spans_.for_each([&](const Span& span) {
    Sums& sum = sums[spans_.process_id(span.leader)];
    sum.weights.add(span.weights);
    sum.weights.hooks -= stall_weight(span);
    sum.hooks += hooks_run(span);
  });
  for (const profile::ProcessId id : costs_.ids()) {
    const Sums& sum = sums[id];
    if (sum.hooks == 0 || sum.weights.samples == 0) continue;
    Costs& costs = costs_[id];
    costs.hook_ns = std::clamp(sum.weights.hooks / sum.hooks, 0.0, costs.brief_interval_ns);
    // Where hooks are this cheap, they themselves hide behind the program.
    costs.hidden_ns = std::min(spans_.profile().processes[id].call_cost_ns, costs.hook_ns / 2);
    costs.sample_ns = sum.weights.all() / sum.weights.samples;
  }
}

double HookCosts::program_weight(const profile::Sample& sample) const {
  if (sample.in_runtime) return 0;
  if (!sample.in_hook) return sample.weight_ns;
  const auto found = in_hooks_.find(context_of(sample));
  return sample.weight_ns *
         (found != in_hooks_.end() ? found->second.stall_share : kUnmeasuredHiddenShare);
}

void HookCosts::take_out(Span& span) const {
  const profile::Process& process = spans_.process_of(span.leader);
  const Costs& costs = costs_[spans_.process_id(span.leader)];
  const Weights& weights = span.weights;
  const double inline_weight = weights.program + weights.hooks;
  // Samples may not see the kernel, so a system site's say nothing of proportions.
  const bool is_site = spans_.profile().contexts[span.leader].system_site;
  if (has_own_runtime_cost(span) && !is_site) {
    span.running_ns = span.busy_ns() * inline_weight / weights.all();
  } else {
    const double cost_ns =
        is_brief(span) && !is_site ? costs.brief_interval_ns : process.interval_cost_ns;
    span.running_ns = std::max(0.0, span.busy_ns() - span.intervals * cost_ns);
  }
  if (is_site) return;

  if (!process.refined_times) {
    if (inline_weight > 0)
      span.hooks_ns =
          span.running_ns * (1 - kUnmeasuredHiddenShare) * weights.hooks / inline_weight;
  } else if (costs.hook_ns > 0 && costs.sample_ns > 0) {
    const bool has_scale = weights.samples >= kSamplesToMeasure && inline_weight > 0;
    const double sampled_ns =
        (weights.hooks - stall_weight(span)) * (has_scale ? span.running_ns / inline_weight : 1);
    const double prior_ns = kSamplesToOutweighAverage * costs.sample_ns;
    const double hook_ns = (sampled_ns + prior_ns) / (hooks_run(span) + prior_ns / costs.hook_ns);
    const double hidden_ns = std::min(costs.hidden_ns * hooks_run(span), span.running_ns);
    span.hooks_ns = std::max(0.0, std::min(hooks_run(span) * hook_ns, span.running_ns) - hidden_ns);
  }
  span.running_ns -= span.hooks_ns;
}

void HookCosts::add_claims(Span& span) const {
  const double call_ns = costs_[spans_.process_id(span.leader)].hidden_ns;
  const double hidden_ns = call_ns * span.untimed_calls;
  if (!spans_.process_of(span.leader).refined_times || hidden_ns <= 0 || span.running_ns <= 0)
    return;
  // The other claims are scaled to what is left, so that these are in nanoseconds too.
  const double scale = std::min(1.0, span.running_ns / 2 / hidden_ns);
  const double claimed = span.claimed();
  for (Claim& claim : span.claims) claim.weight *= (span.running_ns - scale * hidden_ns) / claimed;

  const auto add = [&](profile::ContextId id) {
    const double ns = scale * call_ns * spans_.untimed_calls(id);
    if (ns <= 0) return;
    const auto found = in_hooks_.find(id);
    if (found == in_hooks_.end() || found->second.weights.hooks <= 0)
      return span.claims.push_back({id, nullptr, ns, 0});
    for (const profile::Sample* sample : found->second.samples)
      span.claims.push_back({id, sample, ns * sample->weight_ns / found->second.weights.hooks, 0});
  };
  add(span.leader);
  for (const profile::ContextId id : span.members) add(id);
}

}  // namespace arcprof::analysis
