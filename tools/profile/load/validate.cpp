#include "tools/profile/load/validate.h"

#include <algorithm>
#include <span>
#include <vector>

#include "tools/support/limits.h"

namespace arcprof::profile {
namespace {

constexpr double kSecond = 1e9;
constexpr double kMostCallsPerNs = 4;
constexpr double kShortestEventNs = 100;  // a sample, or the life of a thread
constexpr double kHighestIntervalCostNs = 1e6;
constexpr std::uint64_t kMostCalls = std::uint64_t{1} << 63;  // in all files, so that no sum wraps

// Untimed calls and samples go on after the last clock reading: briefly, if that was at the exit.
double longest_run_ns(const Process& process) {
  return process.elapsed_ns + (process.ending == Ending::kNormal ? 600 : 7 * 24 * 3600) * kSecond;
}

}  // namespace

std::size_t Validator::clear_impossible(Profile& profile, const Mark& mark, bool forked) {
  std::size_t cleared = 0;
  const auto check = [&](auto& figure, double most) {
    if (static_cast<double>(figure) <= most) return;
    figure = 0;
    ++cleared;
  };
  Process& process = profile.processes.back();
  const double run_ns = longest_run_ns(process);
  const double most_calls = run_ns * kMostCallsPerNs;
  const double most_events = run_ns / kShortestEventNs;
  const double most_thread_ns = 2 * process.elapsed_ns + kSecond;
  const double threads = std::max(static_cast<double>(profile.threads.size() - mark.threads), 1.0);

  check(process.interval_cost_ns, kHighestIntervalCostNs);
  check(process.call_cost_ns, kHighestIntervalCostNs);
  check(process.perf_samples, most_events * threads);
  check(process.timer_samples, most_events * threads);
  check(process.lost_calls, most_calls * threads);

  for (Thread& thread : std::span(profile.threads).subspan(mark.threads)) {
    check(thread.pooled, most_events);
    check(thread.overhead_ns, most_thread_ns);
  }
  std::vector<double> thread_ns(profile.threads.size() - mark.threads);
  for (Context& context : std::span(profile.contexts).subspan(mark.contexts)) {
    double& used_ns = thread_ns[context.thread - mark.threads];
    check(context.measured_ns, std::max(most_thread_ns - used_ns, 0.0));
    check(context.wait_ns, run_ns);
    check(context.intervals, most_calls);
    used_ns += context.measured_ns;
  }
  // A forked child returns from calls that its parent began.
  const double longest_call_ns = forked ? kLongestRunNs : run_ns;
  for (Edge& edge : std::span(profile.edges).subspan(mark.edges)) {
    check(edge.calls, std::min(most_calls, static_cast<double>(kMostCalls - calls_) / 2));
    check(edge.duration_ns, longest_call_ns * (static_cast<double>(edge.calls) + 1));
    check(edge.slowest_ns, longest_call_ns);
    check(edge.slowest_at_ns, run_ns);
    calls_ += edge.calls;
  }
  for (CountedArc& arc : std::span(profile.arcs).subspan(mark.arcs)) {
    check(arc.calls, std::min(most_calls, static_cast<double>(kMostCalls - calls_) / 2));
    calls_ += arc.calls;
  }
  for (Sample& sample : std::span(profile.samples).subspan(mark.samples)) {
    check(sample.count, most_events);
    check(sample.weight_ns, run_ns);
    check(sample.blocked_ns, run_ns);
  }
  return cleared;
}

}  // namespace arcprof::profile
