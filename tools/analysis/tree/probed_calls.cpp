#include "tools/analysis/tree/probed_calls.h"

#include <llvm/ADT/DenseMap.h>

#include <cmath>

namespace arcprof::analysis {
namespace {

constexpr double kFewestProbedCalls = 8;
// A call that is timed runs a little differently from the others.
constexpr double kProbeBias = 0.05;
constexpr double kDeviationsIfPaced = 2;
// A thread that was not seen to wake in step with the tick needs a gross disagreement.
constexpr double kDeviationsOtherwise = 4;
constexpr double kFactorOtherwise = 2;
constexpr double kUsualTickNs = 4e6;
constexpr double kWellSampledShare = 0.8;

// One callee of the leader, with all that lies below it in the span.
struct Branch {
  const profile::Probe* probe = nullptr;
  double sampled_ns = 0;
  double probed_ns = 0;
  double long_ns = 0;  // in calls that are too long for a probe
  double probe_error_ns = 0;
  double sample_error_ns = 0;
  double guessed_ns = 0;
  bool has_samples = false;
  bool replaced = false;

  [[nodiscard]] double corrected_ns() const { return probed_ns + long_ns; }

  [[nodiscard]] double gap_ns() const { return std::abs(corrected_ns() - sampled_ns); }

  [[nodiscard]] bool disagrees(bool paced) const {
    const double error_ns = std::hypot(probe_error_ns, sample_error_ns);
    // Few samples are too vague to disagree with anything, and then the probes are far better.
    if (paced)
      return gap_ns() > kDeviationsIfPaced * error_ns || 2 * probe_error_ns < sample_error_ns;
    const double smaller_ns = std::min(corrected_ns(), sampled_ns);
    return gap_ns() > kDeviationsOtherwise * error_ns &&
           smaller_ns + gap_ns() > kFactorOtherwise * smaller_ns;
  }
};

class Branches {
 public:
  Branches(const Spans& spans, const Span& span, std::span<const profile::Probe* const> probes) {
    for (const profile::Probe* probe : probes) {
      if (probe->calls >= kFewestProbedCalls &&
          index_.try_emplace(probe->callee, all.size()).second)
        all.push_back({probe});
    }
    for (const profile::ContextId id : span.members) {
      const profile::ContextId parent = spans.profile().contexts[id].parent;
      if (const auto above = index_.find(parent); above != index_.end()) {
        const std::size_t branch = above->second;
        index_[id] = branch;
      }
      if (Branch* branch = of(id)) branch->guessed_ns += spans.guess_ns(id);
    }
  }

  // Null for the leader, and below a callee that was not probed.
  Branch* of(profile::ContextId id) {
    const auto found = index_.find(id);
    return found != index_.end() ? &all[found->second] : nullptr;
  }

  std::vector<Branch> all;

 private:
  llvm::DenseMap<profile::Id, std::size_t> index_;  // by context
};

// A perf event cannot keep step with a program, so it errs only by the time that it does not see.
// Beside one, probes run only now and then, and may know just one phase of the run.
bool needs_check(const Spans& spans, const Span& span) {
  const profile::Process& process = spans.process_of(span.leader);
  return process.perf_samples <= process.timer_samples ||
         span.weights.all() < kWellSampledShare * span.busy_ns();
}

void estimate(const Spans& spans, const Span& span, Branch& branch) {
  const profile::Probe& probe = *branch.probe;
  const double calls = spans.timed_calls(probe.callee) + spans.untimed_calls(probe.callee);
  const double cost_ns = spans.process_of(probe.callee).interval_cost_ns;
  const double without_hooks = span.running_ns / (span.running_ns + span.hooks_ns);
  branch.probed_ns = calls * std::max(0.0, probe.mean_ns - cost_ns) * without_hooks;
  branch.probe_error_ns = std::hypot(calls * probe.deviation_ns / std::sqrt(probe.calls),
                                     calls * cost_ns / 2, kProbeBias * branch.probed_ns);
}

// A timed call cannot overlap its neighbours in the processor, so all may seem too long.
void fit_into_span(const Span& span, std::vector<Branch>& branches) {
  double probed_ns = 0;
  for (const Branch& branch : branches) probed_ns += branch.probed_ns;
  if (probed_ns <= span.running_ns) return;
  for (Branch& branch : branches) {
    branch.probed_ns *= span.running_ns / probed_ns;
    branch.probe_error_ns *= span.running_ns / probed_ns;
  }
}

void estimate_sample_error(const Span& span, Branch& branch) {
  const double sample_ns =
      span.weights.samples > 0 ? span.weights.all() / span.weights.samples : kUsualTickNs;
  const double share = std::min(branch.probed_ns / span.running_ns, 1.0);
  // Guesses from the first calls are worth less than any probe.
  branch.sample_error_ns =
      span.weights.samples > 0 ? std::sqrt(branch.probed_ns * (1 - share) * sample_ns) : 0;
}

// Samples in long calls stand for time that the probes know nothing of. It cannot be more than the
// short calls of all branches leave of the span.
void add_long_calls(const Span& span, std::vector<Branch>& branches) {
  double left_ns = span.running_ns;
  double claimed_ns = 0;
  for (Branch& branch : branches) {
    branch.long_ns = std::clamp(branch.sampled_ns - branch.probed_ns, 0.0,
                                branch.sampled_ns * (1 - branch.probe->short_share));
    left_ns -= branch.probed_ns;
    claimed_ns += branch.long_ns;
  }
  if (claimed_ns <= std::max(left_ns, 0.0)) return;
  for (Branch& branch : branches) branch.long_ns *= std::max(left_ns, 0.0) / claimed_ns;
}

}  // namespace

void check_against_probes(const Spans& spans, Span& span,
                          std::span<const profile::Probe* const> probes) {
  if (span.running_ns <= 0 || !needs_check(spans, span)) return;
  Branches branches(spans, span, probes);
  const double ns_per_weight = span.running_ns / span.claimed();
  for (Claim& claim : span.claims) {
    claim.weight *= ns_per_weight;
    Branch* branch = branches.of(claim.context);
    if (branch == nullptr) continue;
    branch->sampled_ns += claim.weight;
    branch->has_samples |= claim.samples > 0;
  }
  const profile::Profile& profile = spans.profile();
  const bool paced = profile.threads[profile.contexts[span.leader].thread].paced;
  for (Branch& branch : branches.all) estimate(spans, span, branch);
  fit_into_span(span, branches.all);
  for (Branch& branch : branches.all) estimate_sample_error(span, branch);
  add_long_calls(span, branches.all);
  if (std::ranges::none_of(branches.all, [&](const Branch& one) { return one.disagrees(paced); }))
    return;

  double rest_ns = span.running_ns;
  double rest_sampled_ns = span.running_ns;
  for (Branch& branch : branches.all) {
    branch.replaced = branch.probe_error_ns < std::max(branch.gap_ns(), branch.sample_error_ns);
    if (!branch.replaced) continue;
    rest_ns -= branch.corrected_ns();
    rest_sampled_ns -= branch.sampled_ns;
  }
  // The probes' error is that of so many samples, which the claims of a branch share.
  const auto set_weight = [](Claim& claim, const Branch& branch, double share) {
    claim.weight = branch.corrected_ns() * share;
    claim.samples = share * std::pow(branch.corrected_ns() / branch.probe_error_ns, 2);
  };
  // What the samples have missed of the rest can only be the leader's own.
  const double rest_scale =
      rest_sampled_ns > 0 ? std::clamp(rest_ns / rest_sampled_ns, 0.0, 1.0) : 0;
  for (Claim& claim : span.claims) {
    const Branch* branch = branches.of(claim.context);
    if (branch == nullptr || !branch->replaced) {
      claim.weight *= rest_scale;
    } else {
      set_weight(claim, *branch, branch->has_samples ? claim.weight / branch->sampled_ns : 0);
    }
  }
  if (rest_ns > rest_sampled_ns)
    span.claims.push_back({span.leader, nullptr, rest_ns - rest_sampled_ns, 1});
  for (const profile::ContextId id : span.members) {
    const Branch* branch = branches.of(id);
    if (branch == nullptr || !branch->replaced || branch->has_samples) continue;
    const double share = branch->guessed_ns > 0        ? spans.guess_ns(id) / branch->guessed_ns
                         : id == branch->probe->callee ? 1
                                                       : 0;
    set_weight(span.claims.emplace_back(Claim{id, nullptr, 0, 0}), *branch, share);
  }
}

}  // namespace arcprof::analysis
