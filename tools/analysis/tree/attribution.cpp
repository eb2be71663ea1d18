#include "tools/analysis/tree/attribution.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>

#include "tools/analysis/tree/borrowed_samples.h"
#include "tools/analysis/tree/hook_costs.h"
#include "tools/analysis/tree/probed_calls.h"
#include "tools/analysis/tree/spans.h"

namespace arcprof::analysis {
namespace {

constexpr double kNearlyAllWaits = 0.9;
// Delivering the samples takes up to this share of the time, evenly and unseen.
constexpr double kUsuallyUnsampled = 0.05;
constexpr double kFewestKernelSamples = 4;
constexpr double kMostKernelFactor = 5;

class Attributor {
 public:
  explicit Attributor(const profile::Profile& profile)
      : profile_(profile), spans_(profile), costs_(spans_) {
    result_.estimated.resize(profile.contexts.size());
    result_.blurred.resize(profile.contexts.size());
    result_.overhead_ns.resize(profile.threads.size());
    result_.shares.reserve(2 * profile.contexts.size() + profile.samples.size());
    for (const profile::Edge& edge : profile.edges) {
      if (profile.contexts[edge.callee].system_site && edge.site != profile::kNone)
        site_calls_[edge.callee].push_back(&edge);
    }
    for (const profile::Sample& sample : profile.samples) {
      if (sample.blocked_ns > 0) waits_[sample.context].push_back(&sample);
    }
    for (const profile::Probe& probe : profile.probes) {
      const Span* span = spans_.find(probe.callee);
      if (span != nullptr && span->leader == profile.contexts[probe.callee].parent)
        probes_[span->leader].push_back(&probe);
    }
  }

  Attribution run() {
    for (const profile::Sample& sample : profile_.samples) {
      if (const double weight = costs_.program_weight(sample); weight > 0) {
        spans_.at(sample.context)
            .claims.push_back(
                {context_of(sample), &sample, weight, static_cast<double>(sample.count)});
      }
    }
    borrow_samples(spans_);
    spans_.for_each([&](Span& span) { settle(span); });
    return std::move(result_);
  }

 private:
  void settle(Span& span) {
    costs_.take_out(span);
    result_.overhead_ns[profile_.contexts[span.leader].thread] += span.busy_ns() - span.running_ns;
    const std::size_t first = result_.shares.size();
    if (span.claims.empty() && span.members.empty()) {
      add_unsampled(span.leader, span.running_ns, 0);
    } else {
      if (span.claims.empty()) add_guesses(span);
      make_up_for_missed_ticks(span);
      costs_.add_claims(span);
      if (const auto probes = probes_.find(span.leader); probes != probes_.end())
        check_against_probes(spans_, span, probes->second);
      share_by_claims(span);
    }
    const double preempted_ns = std::min(span.preempted_ns, span.waited_ns());
    share_preemption(span, first, preempted_ns);
    share_blocking(span, span.waited_ns() - preempted_ns);
    for (const profile::ContextId id : span.members) {
      result_.estimated[id] = result_.estimated[span.leader] = true;
      result_.blurred[id] = spans_.is_blurred(id);
    }
  }

  // An untimed call is taken to cost what the timed ones did. That is trusted as one sample is.
  void add_guesses(Span& span) const {
    for (const profile::ContextId id : span.members) {
      if (const double ns = spans_.guess_ns(id); ns > 0)
        span.claims.push_back({id, nullptr, ns, 1});
    }
    if (const double rest_ns = span.running_ns - span.claimed(); rest_ns > 0)
      span.claims.push_back({span.leader, nullptr, rest_ns, 1});
  }

  // A perf event sees all the time outside the kernel. Only ticks see the rest, and on a busy
  // machine a thread misses many. So the time that no sample stands for was mostly the kernel's.
  void make_up_for_missed_ticks(Span& span) const {
    const profile::Thread& thread = profile_.threads[profile_.contexts[span.leader].thread];
    if (spans_.process_of(span.leader).perf_samples == 0 || span.weights.samples == 0 ||
        thread.unsampled || thread.pooled > 1) {
      return;
    }
    const auto in_kernel = [](const Claim& claim) {
      return claim.sample != nullptr && claim.sample->in_kernel;
    };
    double kernel_ns = 0;
    double samples = 0;
    for (const Claim& claim : span.claims) {
      kernel_ns += in_kernel(claim) ? claim.weight : 0;
      samples += in_kernel(claim) ? claim.samples : 0;
    }
    const double missed_ns = (1 - kUsuallyUnsampled) * span.busy_ns() - span.weights.all();
    if (samples < kFewestKernelSamples || missed_ns <= 0) return;
    const double factor = std::min(1 + missed_ns / kernel_ns, kMostKernelFactor);
    for (Claim& claim : span.claims) claim.weight *= in_kernel(claim) ? factor : 1;
  }

  void share_by_claims(const Span& span) {
    const double claimed = span.claimed();
    for (const Claim& claim : span.claims) {
      if (claim.sample != nullptr && !claim.sample->below.empty())
        result_.estimated[claim.context] = true;
      if (claim.weight <= 0 || span.running_ns <= 0) continue;
      const double ns = span.running_ns * claim.weight / claimed;
      result_.shares.push_back({claim.context, claim.sample, ns, 0});
      if (claim.samples > 0) result_.shares.back().variance = ns * ns / claim.samples;
    }
  }

  // It could have struck anywhere, so it follows the running time of the shares from `first` on.
  void share_preemption(const Span& span, std::size_t first, double ns) {
    if (ns <= 0) return;
    if (span.running_ns <= 0)
      return result_.shares.push_back({span.leader, nullptr, 0, ns, profile::kNone, ns});
    for (Share& share : std::span(result_.shares).subspan(first))
      share.wait_ns = share.preempted_ns = ns * share.running_ns / span.running_ns;
  }

  // A wait that the runtime has not placed is only known to lie somewhere in the span, so it goes
  // to the context whose total it certainly belongs to.
  void share_blocking(const Span& span, double ns) {
    double placed_ns = profile_.contexts[span.leader].placed_wait_ns;
    for (const profile::ContextId id : span.members)
      placed_ns += profile_.contexts[id].placed_wait_ns;
    const double scale = placed_ns > ns ? ns / placed_ns : 1;
    for (const profile::ContextId id : span.members) {
      const double own_ns = scale * profile_.contexts[id].placed_wait_ns;
      add_unsampled(id, 0, own_ns);
      ns -= own_ns;
    }
    add_unsampled(span.leader, 0, ns - share_sampled_waits(span.leader, ns));
  }

  // Light code's waits have stacks. Returns how much of the time they have taken.
  double share_sampled_waits(profile::ContextId site, double ns) {
    const auto waits = waits_.find(site);
    if (waits == waits_.end() || ns <= 0) return 0;
    double sampled_ns = 0;
    for (const profile::Sample* sample : waits->second) sampled_ns += sample->blocked_ns;
    // Short waits are thinned out, so the sum is only near the whole. Much less is a part of it.
    const double taken_ns = sampled_ns > kNearlyAllWaits * ns ? ns : sampled_ns;
    for (const profile::Sample* sample : waits->second)
      result_.shares.push_back({site, sample, 0, taken_ns * sample->blocked_ns / sampled_ns});
    return taken_ns;
  }

  // One of the two times is 0. A system site's is split among the lines that made the calls.
  void add_unsampled(profile::ContextId context, double running_ns, double wait_ns) {
    if (running_ns + wait_ns <= 0) return;
    const auto calls = site_calls_.find(context);
    if (calls == site_calls_.end())
      return result_.shares.push_back({context, nullptr, running_ns, wait_ns});
    const auto weight = [&](const profile::Edge* edge) {
      return 1 + (wait_ns > 0 ? edge->wait_ns : std::max(0.0, edge->duration_ns - edge->wait_ns));
    };
    double all = 0;
    for (const profile::Edge* edge : calls->second) all += weight(edge);
    for (const profile::Edge* edge : calls->second) {
      const double part = weight(edge) / all;
      result_.shares.push_back({context, nullptr, running_ns * part, wait_ns * part, edge->site});
    }
  }

  const profile::Profile& profile_;
  Spans spans_;
  HookCosts costs_;
  llvm::DenseMap<profile::Id, std::vector<const profile::Edge*>> site_calls_;  // by system site
  llvm::DenseMap<profile::Id, std::vector<const profile::Probe*>> probes_;     // by leader
  llvm::DenseMap<profile::Id, std::vector<const profile::Sample*>> waits_;     // by system site
  Attribution result_;
};

}  // namespace

Attribution share_out_time(const profile::Profile& profile) { return Attributor(profile).run(); }

}  // namespace arcprof::analysis
