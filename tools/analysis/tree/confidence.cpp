#include "tools/analysis/tree/confidence.h"

#include <fmt/core.h>

#include <algorithm>

namespace arcprof::analysis {
namespace {

constexpr std::uint64_t kSamplesToTrust = 100;
// Untimed calls may last this long and meet no sample: one tick of the slowest kernel's clock.
constexpr double kUnseenNs = 10e6;
// An interrupt can make any call last this long.
constexpr double kLeastBoundNs = 60e3;
// Below this share of the running time, what samples found in uninstrumented code misleads nobody.
constexpr double kNotableSampledShare = 0.05;

bool rests_on_samples(const profile::Profile& profile, const CallTree& tree) {
  double running_ns = 0;
  double sampled_ns = 0;
  for (const NodeId id : tree.nodes.ids()) {
    running_ns += tree.self.at(id, kRunning);
    if (!tree.nodes[id].total_estimated) continue;
    if (profile.functions[tree.nodes[id].function].instrumented) return true;
    sampled_ns += tree.self.at(id, kRunning);
  }
  return sampled_ns > kNotableSampledShare * running_ns;
}

}  // namespace

float longest_untimed_ns(const Node& node, double total_ns) {
  return node.outermost() && node.total_estimated ? static_cast<float>(total_ns + kUnseenNs) : 0;
}

void mark_doubtful_slowest_calls(CallTree& tree) {
  List<FunctionId, float> untimed_ns;
  for (const Node& node : tree.nodes) {
    if (node.function >= untimed_ns.size()) untimed_ns.resize(node.function + 1);
    untimed_ns[node.function] = std::max(untimed_ns[node.function], node.longest_untimed_ns);
  }
  for (Call& call : tree.calls) {
    if (call.slowest_ns == 0 || call.slowest_ns >= untimed_ns[tree.nodes[call.callee].function])
      continue;
    call.slowest_is_bound = call.slowest_ns >= kLeastBoundNs;
    if (!call.slowest_is_bound) call.slowest_ns = call.slowest_at_ns = 0;
  }
}

std::uint64_t count_samples(const profile::Profile& profile) {
  std::uint64_t samples = 0;
  for (const profile::Sample& sample : profile.samples) samples += sample.count;
  return samples;
}

void warn_of_few_samples(profile::Profile& profile, std::uint64_t samples, const CallTree& tree) {
  if (samples >= kSamplesToTrust || !rests_on_samples(profile, tree)) return;
  if (std::ranges::none_of(profile.processes, &profile::Process::sample_hz)) {
    profile.warnings.emplace_back(
        "Sampling was off, so the estimated times are guesses from each function's first calls. "
        "Unset ARCPROF_SAMPLE_HZ, or use ARCPROF_MODE=exact.");
    return;
  }
  const bool counted = std::ranges::any_of(profile.functions, &profile::Function::instrumented);
  const auto too_short = [&](const std::string& detail) {
    return fmt::format(
        "The run was too short for the estimated times to mean much{}. Run it for longer, or raise "
        "ARCPROF_SAMPLE_HZ.{}",
        detail, counted ? " Counts are exact." : "");
  };
  profile::Warning warning(
      too_short(fmt::format(": it has {} {}", samples, samples == 1 ? "sample" : "samples")));
  warning.general = too_short("");
  profile.warnings.push_back(std::move(warning));
}

}  // namespace arcprof::analysis
