#include "tools/analysis/tree/attribution.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>
#include <unordered_map>

namespace arcprof::analysis {
namespace {

using profile::Context;
using profile::ContextId;
using profile::Id;
using profile::kNone;
using profile::List;
using profile::Profile;
using profile::Sample;

// With this many, samples of the runtime tell its cost better than the calibration, which ran with
// warm caches.
constexpr std::uint64_t kSamplesToMeasureRuntime = 16;

// A sample names the oldest unfinished instruction. While a hook's loads hold that place, the
// processor is running the function's own code behind them, so only part of that time is the
// hook's. bench/ checks the result against the plain build's run time.
constexpr double kProgramShareOfHookSample = 0.4;

double program_weight(const Sample& sample) {
  if (sample.in_runtime) return 0;
  return sample.in_hook ? sample.weight_ns * kProgramShareOfHookSample : sample.weight_ns;
}

// For each context, the first context of its span.
List<ContextId, ContextId> find_spans(const Profile& profile) {
  llvm::IntEqClasses spans(profile.contexts.size());
  for (const profile::Edge& edge : profile.edges) {
    if (!edge.timed) spans.join(edge.caller, edge.callee);
  }
  List<profile::ThreadId, ContextId> first_switched(profile.threads.size());
  for (const ContextId id : profile.contexts.ids()) {
    if (!profile.contexts[id].switched) continue;
    ContextId& first = first_switched[profile.contexts[id].thread];
    if (first == kNone) first = id;
    spans.join(first, id);
  }
  spans.compress();
  std::vector<ContextId> first_of_span;
  List<ContextId, ContextId> leaders;
  leaders.reserve(profile.contexts.size());
  for (const ContextId context : profile.contexts.ids()) {
    if (spans[context] == first_of_span.size()) first_of_span.push_back(context);
    leaders.push_back(first_of_span[spans[context]]);
  }
  return leaders;
}

struct Span {
  double measured_ns = 0;
  double wait_ns = 0;
  double intervals = 0;
  double program_weight = 0;
  double hook_weight = 0;
  double runtime_weight = 0;
  std::uint64_t runtime_samples = 0;
  double guessed_ns = 0;  // for its untimed contexts together, from their timed calls
  double running_ns = 0;  // what is left for the program
  bool shared = false;    // among several contexts

  void add(const Context& context) {
    measured_ns += context.measured_ns;
    wait_ns += context.wait_ns;
    intervals += static_cast<double>(context.intervals);
  }
};

class Attributor {
 public:
  explicit Attributor(const Profile& profile) : profile_(profile), leaders_(find_spans(profile)) {
    result_.estimated.resize(profile.contexts.size());
    result_.overhead_ns.resize(profile.threads.size());
    result_.shares.reserve(2 * profile.contexts.size() + profile.samples.size());
  }

  Attribution run() {
    gather();
    for (const ContextId context : leaders_.ids()) {
      if (!has_span(context)) {
        settle_alone(context);
      } else if (leaders_[context] == context) {
        settle(context, span_of(context));
      }
    }
    share_by_samples();
    share_by_guesses();
    place_system_sites();
    return std::move(result_);
  }

 private:
  // In a large tree most contexts are a span by themselves, with no sample. Those are not stored.
  [[nodiscard]] bool has_span(ContextId context) const {
    return span_ids_[leaders_[context]] != kNone;
  }

  Span& span_of(ContextId context) {
    Id& id = span_ids_[leaders_[context]];
    if (id == kNone) {
      id = static_cast<Id>(spans_.size());
      spans_.emplace_back();
    }
    return spans_[id];
  }

  [[nodiscard]] double interval_cost(const Context& context) const {
    return profile_.processes[profile_.threads[context.thread].process].interval_cost_ns;
  }

  void gather() {
    span_ids_.assign(leaders_.size(), kNone);
    for (const ContextId id : leaders_.ids()) {
      if (leaders_[id] != id) span_of(id).shared = true;
    }
    for (const Sample& sample : profile_.samples) {
      Span& span = span_of(sample.context);
      span.program_weight += program_weight(sample);
      (sample.in_runtime ? span.runtime_weight : span.hook_weight) +=
          sample.weight_ns - program_weight(sample);
      if (sample.in_runtime) span.runtime_samples += sample.count;
    }
    for (const ContextId id : leaders_.ids()) {
      if (has_span(id)) span_of(id).add(profile_.contexts[id]);
    }
  }

  void settle_alone(ContextId context) {
    Span span;
    span.add(profile_.contexts[context]);
    settle(context, span);
    if (span.running_ns > 0) result_.shares.push_back({context, nullptr, span.running_ns, 0});
  }

  // Takes out waiting and overhead. A wait that no system site claimed is only known to lie
  // somewhere in the span, so it goes to the context whose total it certainly belongs to.
  void settle(ContextId leader, Span& span) {
    const Context& context = profile_.contexts[leader];
    const double wait_ns = std::min(span.wait_ns, span.measured_ns);
    const double busy_ns = span.measured_ns - wait_ns;
    const double inline_weight = span.program_weight + span.hook_weight;

    // Samples may not see the kernel, so a system site's say nothing of proportions.
    if (span.runtime_samples >= kSamplesToMeasureRuntime && inline_weight > 0 &&
        !context.system_site) {
      span.running_ns = busy_ns * inline_weight / (inline_weight + span.runtime_weight);
    } else {
      span.running_ns = std::max(0.0, busy_ns - span.intervals * interval_cost(context));
    }
    if (span.program_weight > 0 && !context.system_site) {
      span.running_ns *= span.program_weight / inline_weight;
    }
    result_.overhead_ns[context.thread] += busy_ns - span.running_ns;
    if (wait_ns > 0) result_.shares.push_back({leader, nullptr, 0, wait_ns});
  }

  void share_by_samples() {
    for (const Sample& sample : profile_.samples) {
      const Span& span = span_of(sample.context);
      if (program_weight(sample) <= 0) continue;
      const ContextId context = sample.callee != kNone ? sample.callee : sample.context;
      const double ns = span.running_ns * program_weight(sample) / span.program_weight;
      result_.shares.push_back({context, &sample, ns, 0});
      // Time that stands for no sample is known from the clock.
      if (sample.count > 0)
        result_.shares.back().variance = ns * ns / static_cast<double>(sample.count);
      if (!sample.below.empty()) result_.estimated[context] = true;
    }
  }

  // A span without samples: an untimed call is taken to cost what the timed ones did.
  void share_by_guesses() {
    std::vector<double> timed_calls(leaders_.size());
    std::vector<double> all_calls(leaders_.size());
    for (const profile::Edge& edge : profile_.edges) {
      all_calls[edge.callee] += static_cast<double>(edge.calls);
      if (edge.timed) timed_calls[edge.callee] += static_cast<double>(edge.calls);
    }
    std::vector<double> guesses(leaders_.size());
    for (const ContextId id : leaders_.ids()) {
      const Context& context = profile_.contexts[id];
      if (leaders_[id] == id || timed_calls[id] == 0) continue;
      const double own_ns = context.measured_ns - context.wait_ns -
                            static_cast<double>(context.intervals) * interval_cost(context);
      guesses[id] = std::max(0.0, own_ns) * all_calls[id] / timed_calls[id];
      span_of(id).guessed_ns += guesses[id];
    }
    for (const ContextId id : leaders_.ids()) {
      if (!has_span(id)) continue;
      const Span& span = span_of(id);
      if (span.shared) result_.estimated[id] = true;
      if (span.program_weight > 0) continue;
      const double scale =
          span.guessed_ns > span.running_ns ? span.running_ns / span.guessed_ns : 1;
      const double ns =
          leaders_[id] == id ? span.running_ns - span.guessed_ns : guesses[id] * scale;
      if (ns <= 0) continue;
      result_.shares.push_back({id, nullptr, ns, 0});
      // A guess is trusted as far as one sample would be.
      if (span.shared) result_.shares.back().variance = ns * ns;
    }
  }

  // Splits a system site's unsampled time among the lines that made the calls.
  void place_system_sites() {
    std::unordered_map<ContextId, std::vector<const profile::Edge*>> calls;
    for (const profile::Edge& edge : profile_.edges) {
      if (profile_.contexts[edge.callee].system_site && edge.site != kNone)
        calls[edge.callee].push_back(&edge);
    }
    std::vector<Share> placed;
    for (Share& share : result_.shares) {
      const auto found = calls.find(share.context);
      if (share.sample != nullptr || found == calls.end()) continue;
      const auto weight = [&](const profile::Edge* edge) {  // a share is one or the other
        return 1 + (share.wait_ns > 0 ? edge->wait_ns
                                      : std::max(0.0, edge->duration_ns - edge->wait_ns));
      };
      double all = 0;
      for (const profile::Edge* edge : found->second) all += weight(edge);
      for (const profile::Edge* edge : found->second) {
        const double part = weight(edge) / all;
        placed.push_back(
            {share.context, nullptr, share.running_ns * part, share.wait_ns * part, edge->site});
      }
      share.running_ns = share.wait_ns = 0;
    }
    std::erase_if(result_.shares,
                  [](const Share& share) { return share.running_ns + share.wait_ns <= 0; });
    result_.shares.insert(result_.shares.end(), placed.begin(), placed.end());
  }

  const Profile& profile_;
  List<ContextId, ContextId> leaders_;
  std::vector<Id> span_ids_;  // only the leaders' are used
  std::vector<Span> spans_;
  Attribution result_;
};

}  // namespace

Attribution share_out_time(const Profile& profile) { return Attributor(profile).run(); }

}  // namespace arcprof::analysis
