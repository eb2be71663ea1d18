#include "tools/analysis/tree/spans.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/IntEqClasses.h>

#include <cmath>

namespace arcprof::analysis {
namespace {

using profile::Context;
using profile::ContextId;
using profile::kNone;
using profile::Profile;

// The processor reads the clock without waiting for earlier loads. So in mode exact a short
// function's wait for memory can fall in the next interval, which is another function's.
constexpr double kLongestBlurredCallNs = 2'000;
constexpr double kDeviationsToProveStall = 4;
constexpr double kLeastStallShare = 0.25;

double own_time_ns(const Context& context, const profile::Process& process) {
  return std::max(0.0, context.measured_ns - context.wait_ns -
                           static_cast<double>(context.intervals) * process.interval_cost_ns);
}

std::uint64_t function_in_process(const Profile& profile, ContextId id) {
  const Context& context = profile.contexts[id];
  return profile::key_of(profile.threads[context.thread].process, context.function);
}

// The functions to which samples give clearly more time than the clock does.
llvm::DenseSet<std::uint64_t> find_stalling_functions(const Profile& profile) {
  struct Evidence {
    Weights weights;
    double clocked_ns = 0;
    double doubt_ns = 0;  // about the hooks' cost
  };
  llvm::DenseMap<std::uint64_t, Evidence> functions;
  for (const profile::Sample& sample : profile.samples) {
    const Context& context = profile.contexts[sample.context];
    const profile::Process& process = profile.processes[profile.threads[context.thread].process];
    if (process.refined_times && process.mode == profile::Mode::kExact && context.function != kNone)
      functions[function_in_process(profile, sample.context)].weights.add(sample);
  }
  if (functions.empty()) return {};
  for (const ContextId id : profile.contexts.ids()) {
    const auto found = functions.find(function_in_process(profile, id));
    if (found == functions.end()) continue;
    const Context& context = profile.contexts[id];
    const profile::Process& process = profile.processes[profile.threads[context.thread].process];
    found->second.clocked_ns += own_time_ns(context, process);
    found->second.doubt_ns += static_cast<double>(context.intervals) * process.interval_cost_ns;
  }
  llvm::DenseSet<std::uint64_t> stalling;
  for (const auto& [function, evidence] : functions) {
    const Weights& weights = evidence.weights;
    const double sampled_ns = weights.program + weights.hooks;
    const double chance_ns = weights.all() / std::sqrt(std::max(weights.samples, 1.0));
    if (sampled_ns - evidence.clocked_ns >
        std::max({kDeviationsToProveStall * chance_ns, kLeastStallShare * sampled_ns,
                  evidence.doubt_ns})) {
      stalling.insert(function);
    }
  }
  return stalling;
}

}  // namespace

void Weights::add(const profile::Sample& sample) {
  (sample.in_runtime ? runtime : sample.in_hook ? hooks : program) += sample.weight_ns;
  samples += static_cast<double>(sample.count);
  if (sample.in_runtime) runtime_samples += static_cast<double>(sample.count);
}

void Weights::add(const Weights& others) {
  program += others.program;
  hooks += others.hooks;
  runtime += others.runtime;
  samples += others.samples;
  runtime_samples += others.runtime_samples;
}

void Span::add(const Context& context) {
  measured_ns += context.measured_ns;
  wait_ns += context.wait_ns;
  preempted_ns += context.preempted_ns;
  intervals += static_cast<double>(context.intervals);
}

double Span::claimed() const {
  double sum = 0;
  for (const Claim& claim : claims) sum += claim.weight;
  return sum;
}

Spans::Spans(const Profile& profile)
    : profile_(profile),
      calls_(profile.contexts.size()),
      blurred_(profile.contexts.size()),
      span_ids_(profile.contexts.size(), kNone) {
  find_leaders();
  for (const ContextId id : leaders_.ids()) {
    if (leaders_[id] != id) {
      Span& span = at(id);
      span.members.push_back(id);
      span.add(profile.contexts[id]);
    }
  }
  for (const profile::Edge& edge : profile.edges) {
    const auto calls = static_cast<double>(edge.calls);
    (edge.timed ? calls_[edge.callee].timed : calls_[edge.callee].untimed) += calls;
    if (!edge.timed) at(edge.callee).untimed_calls += calls;
  }
  for (const profile::Sample& sample : profile.samples) at(sample.context).weights.add(sample);
}

void Spans::find_leaders() {
  const llvm::DenseSet<std::uint64_t> stalling = find_stalling_functions(profile_);
  const auto blurs = [&](const profile::Edge& edge) {
    return !stalling.empty() && !profile_.contexts[edge.callee].system_site &&
           edge.duration_ns < kLongestBlurredCallNs * static_cast<double>(edge.calls) &&
           (stalling.contains(function_in_process(profile_, edge.caller)) ||
            stalling.contains(function_in_process(profile_, edge.callee)));
  };
  llvm::IntEqClasses spans(profile_.contexts.size());
  for (const profile::Edge& edge : profile_.edges) {
    if (edge.timed && !blurs(edge)) continue;
    spans.join(edge.caller, edge.callee);
    if (edge.timed) blurred_[edge.callee] = true;
  }
  profile::List<profile::ThreadId, ContextId> first_switched(profile_.threads.size());
  for (const ContextId id : profile_.contexts.ids()) {
    if (!profile_.contexts[id].switched) continue;
    ContextId& first = first_switched[profile_.contexts[id].thread];
    if (first == kNone) first = id;
    spans.join(first, id);
  }
  spans.compress();
  std::vector<ContextId> first_of_span;
  leaders_.reserve(profile_.contexts.size());
  for (const ContextId context : profile_.contexts.ids()) {
    if (spans[context] == first_of_span.size()) first_of_span.push_back(context);
    leaders_.push_back(first_of_span[spans[context]]);
  }
}

Span Spans::span_of_one(ContextId context) const {
  Span span;
  span.leader = context;
  span.add(profile_.contexts[context]);
  return span;
}

Span* Spans::find(ContextId context) {
  const profile::Id id = span_ids_[leaders_[context]];
  return id != kNone ? &spans_[id] : nullptr;
}

Span& Spans::at(ContextId context) {
  if (Span* span = find(context)) return *span;
  span_ids_[leaders_[context]] = static_cast<profile::Id>(spans_.size());
  return spans_.emplace_back(span_of_one(leaders_[context]));
}

double Spans::guess_ns(ContextId id) const {
  const Calls& calls = calls_[id];
  if (calls.timed == 0) return 0;
  return own_time_ns(profile_.contexts[id], process_of(id)) * (calls.timed + calls.untimed) /
         calls.timed;
}

}  // namespace arcprof::analysis
