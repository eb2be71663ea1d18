#include "tools/analysis/tree/confidence.h"

#include <fmt/core.h>

#include <algorithm>

namespace arcprof::analysis {
namespace {

constexpr std::uint64_t kSamplesToTrust = 100;
// Untimed calls may last this long and meet no sample: one tick of the slowest kernel's clock.
constexpr double kUnseenNs = 10e6;
// Below this share of the running time, what samples found in uninstrumented code misleads nobody.
constexpr double kNotableSampledShare = 0.05;

bool rests_on_samples(const profile::Profile& profile, const CallTree& tree) {
  double running_ns = 0;
  double sampled_ns = 0;
  for (const Node& node : tree.nodes) {
    running_ns += node.self_ns - node.wait_ns;
    if (!node.total_estimated) continue;
    if (profile.functions[node.function].instrumented) return true;
    sampled_ns += node.self_ns - node.wait_ns;
  }
  return sampled_ns > kNotableSampledShare * running_ns;
}

}  // namespace

double longest_untimed_ns(const Node& node) {
  return node.outermost && node.total_estimated ? node.total_ns + kUnseenNs : 0;
}

std::vector<double> longest_untimed_ns(const CallTree& tree, std::size_t function_count) {
  std::vector<double> untimed_ns(function_count);
  for (const Node& node : tree.nodes)
    untimed_ns[node.function] = std::max(untimed_ns[node.function], longest_untimed_ns(node));
  return untimed_ns;
}

void drop_doubtful_slowest_calls(CallTree& tree, const std::vector<double>& untimed_ns) {
  for (Call& call : tree.calls) {
    if (call.slowest_ns < untimed_ns[tree.nodes[call.callee].function])
      call.slowest_ns = call.slowest_at_ns = 0;
  }
}

std::uint64_t count_samples(const profile::Profile& profile) {
  std::uint64_t samples = 0;
  for (const profile::Sample& sample : profile.samples) samples += sample.count;
  return samples;
}

void doubt_samples(const profile::Profile& profile, std::uint64_t samples, CallTree& tree) {
  if (samples >= kSamplesToTrust || !rests_on_samples(profile, tree)) return;
  const bool off = std::ranges::none_of(profile.processes, &profile::Process::sample_hz);
  const bool counted = std::ranges::any_of(profile.functions, &profile::Function::instrumented);
  tree.warnings.push_back(
      off ? "Sampling was off, so the estimated times are guesses from each function's first "
            "calls. Unset ARCPROF_SAMPLE_HZ, or use ARCPROF_MODE=exact."
          : fmt::format("The run was too short for the estimated times to mean much: it has {} {}. "
                        "Run it for longer, or raise ARCPROF_SAMPLE_HZ.{}",
                        samples, samples == 1 ? "sample" : "samples",
                        counted ? " Counts are exact." : ""));
}

}  // namespace arcprof::analysis
