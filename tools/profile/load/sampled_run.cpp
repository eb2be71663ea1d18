#include "tools/profile/load/sampled_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tools/profile/load/code_reader.h"
#include "tools/profile/load/full_stacks.h"

namespace arcprof::profile {
namespace {

// Samples miss the end of a thread's life by a tick or two, and thinned ones add up only roughly.
constexpr double kUnseenNs = 20e6;
constexpr double kUnseenShare = 0.1;
constexpr double kNotableIncompleteShare = 0.01;
// A process is recorded only once the loader is done with it.
constexpr double kStartUpNs = 10e6;
constexpr double kNotableChildrenNs = 50e6;

double running_ns(const Context& context) {
  return std::max(context.measured_ns - context.wait_ns, 0.0);
}

}  // namespace

void warn_of_incomplete_stacks(Profile& profile) {
  double all_ns = 0;
  double incomplete_ns = 0;
  for (const Sample& sample : profile.samples) {
    all_ns += sample.weight_ns;
    if (sample.below.empty()) continue;
    const Function& outermost = profile.functions[sample.below.front().function];
    if (outermost.placeholder && outermost.symbol == kIncompleteStack)
      incomplete_ns += sample.weight_ns;
  }
  if (incomplete_ns <= all_ns * kNotableIncompleteShare) return;
  profile.warnings.emplace_back(fmt::format(
      "{:.0f}% of the sampled time has no whole stack, and stands under {}, so the totals of its "
      "outer callers are too low. Unwinding stops at code without unwind tables, generated code, a "
      "binary that is missing, and the end of an alternate signal stack.",
      100 * incomplete_ns / all_ns, kIncompleteStack));
}

std::vector<double> cpu_times(const Profile& profile) {
  std::vector<double> used_ns(profile.processes.size());
  for (const Thread& thread : profile.threads) used_ns[thread.process] += thread.overhead_ns;
  for (const Context& context : profile.contexts)
    used_ns[profile.threads[context.thread].process] += running_ns(context);
  return used_ns;
}

// A process's children's time includes all that they waited for in turn.
void warn_of_unrecorded_children(Profile& profile, const std::vector<double>& used_ns) {
  struct RunTimes {
    double recorded_ns = 0;
    double expected_ns = 0;
    double start_up_ns = 0;
    bool windowed = false;
  };
  std::map<std::uint64_t, RunTimes> runs;
  for (Id id = 0; id < profile.processes.size(); ++id) {
    const Process& process = profile.processes[id];
    if (process.run == 0) continue;
    RunTimes& run = runs[process.run];
    run.recorded_ns += used_ns[id];
    run.expected_ns = std::max(run.expected_ns, used_ns[id] + process.children_cpu_ns);
    run.start_up_ns += kStartUpNs;
    run.windowed |= process.windowed;
  }
  double missing_ns = 0;
  for (const auto& [id, run] : runs) {
    const double ns = run.expected_ns - run.recorded_ns;
    if (!run.windowed && ns > kNotableChildrenNs + run.start_up_ns + kUnseenShare * run.expected_ns)
      missing_ns += ns;
  }
  if (missing_ns == 0) return;
  profile.warnings.emplace_back(fmt::format(
      "Child processes used about {:.2f} s of CPU time that is not in this profile. A program that "
      "is static or setuid, or is started without LD_PRELOAD (as by env -i), cannot be recorded.",
      missing_ns / 1e9));
}

void add_unsampled_time(Interner& interner, std::size_t first_sample) {
  Profile& profile = interner.profile();
  const ProcessId process = profile.processes.last_id();
  // A thread with instrumented calls has the clock to share out its time.
  struct Tally {
    bool has_calls = false;
    double sampled_ns = 0;
  };
  std::map<ThreadId, Tally> threads;
  for (auto context = profile.contexts.rbegin();
       context != profile.contexts.rend() && profile.threads[context->thread].process == process;
       ++context) {
    threads[context->thread].has_calls |= context->function != kNone;
  }
  for (std::size_t index = first_sample; index < profile.samples.size(); ++index) {
    const Sample& sample = profile.samples[index];
    threads[profile.contexts[sample.context].thread].sampled_ns += sample.weight_ns;
  }
  for (const auto& [id, tally] : threads) {
    const Thread& thread = profile.threads[id];
    if (tally.has_calls || thread.root == kNone) continue;
    const double all_ns = running_ns(profile.contexts[thread.root]);
    const bool stopped = tally.sampled_ns == 0 || thread.unsampled ||
                         profile.processes[process].signal_taken ||
                         profile.processes[process].samples_cut;
    if (all_ns - tally.sampled_ns <= (stopped ? 0 : std::max(kUnseenNs, kUnseenShare * all_ns)))
      continue;
    Sample& rest = profile.samples.emplace_back();
    rest.context = thread.root;
    rest.weight_ns = all_ns - tally.sampled_ns;
    rest.below.push_back({interner.placeholder("[not sampled]", interner.object(kUnknownObject))});
  }
}

}  // namespace arcprof::profile
