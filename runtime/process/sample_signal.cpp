#include "runtime/process/sample_signal.h"

#include <sys/prctl.h>

#include <algorithm>
#include <utility>

#include "runtime/hooks/fibers.h"
#include "runtime/latency/latency.h"
#include "runtime/mcount/shadow_stack.h"
#include "runtime/sampler/full_stacks.h"
#include "runtime/sampler/sampler.h"
#include "runtime/sampler/signal_mask.h"
#include "runtime/sampler/stack_excerpts.h"
#include "runtime/storage/baseline.h"
#include "runtime/threads/thread.h"
#include "runtime/tree/call_sampling.h"
#include "runtime/tree/retiming.h"
#include "runtime/tree/waits.h"

namespace arcprof::runtime {
namespace {

constexpr std::uint64_t kLongestDelayNs = 20'000'000;  // two ticks of the slowest kernel's clock

constinit thread_local std::uint64_t kernel_ns_at_sample = 0;

std::uint64_t kernel_ns_since_last() {
  rusage usage;  // NOLINT(*-member-init): clearing it would call memset
  usage.ru_stime = {};
  sys(SYS_getrusage, RUSAGE_THREAD, &usage);
  const auto now =
      static_cast<std::uint64_t>(usage.ru_stime.tv_sec * 1'000'000 + usage.ru_stime.tv_usec) * 1000;
  return now - std::min(now, std::exchange(kernel_ns_at_sample, now));
}

// A late sample stands for all the time since the last: a long system call, or ticks that a busy
// machine made the thread miss. Not so if it may have been held back where no hook saw it.
std::uint64_t trusted_part(std::uint64_t weight_ns, const Thread& thread) {
  if (weight_ns == 0 || !keeps_full_stacks() || thread.source == Thread::Source::kPerf)
    return weight_ns;
  const bool has_stopped = (header->flags & format::Header::kSignalTaken) != 0 ||
                           (thread.flags & Thread::kUnsampled) != 0;
  if (!has_stopped && !is_masked_by_a_handler()) return weight_ns;
  const std::uint64_t due_ns =
      thread.period_asked_ns * 3 / 2 + (has_stopped ? 0 : kernel_ns_since_last());
  return weight_ns <= due_ns + kLongestDelayNs ? weight_ns : due_ns;
}

// Returns the node that was sampled.
Node& take_sample(const GlobalLock& guard, Thread& thread, const siginfo_t& info,
                  const ucontext_t& interrupted, std::uint64_t cpu_ns) {
  const SampleWeight weight =
      accept_sample(guard, thread, info, cpu::has_left_kernel(interrupted), cpu_ns);
  const std::uint64_t weight_ns = trusted_part(weight.ns, thread);
  avoid_small_signal_stack(guard, thread, interrupted.uc_stack);
  Node& current = node_at_signal(guard, thread, interrupted);
  Node& node =
      thread.tracks_fibers ? interrupted_frame(guard, thread, current, interrupted) : current;
  if (weight_ns != 0 && !is_paused())
    store_sample(guard, node, interrupted, weight_ns, weight.in_kernel);
  return node;
}

// Returns the node that was sampled.
Node& end_interval_with_sample(Thread& thread, const siginfo_t& info,
                               const ucontext_t& interrupted) {
  const Interval interval = end_interval(thread);
  const bool compares = info.si_code == SI_TIMER || may_have_waited(thread);
  const CpuTime time = compares ? compare_clocks(thread) : CpuTime{0};
  const GlobalLock guard{InSampleHandler()};
  Node& node = take_sample(guard, thread, info, interrupted, time.used_ns);
  cpu::add(node.ticks, interval.ticks);
  charge_wait(guard, thread, node, time);
  if (info.si_code == SI_TIMER && is_in_span(node) && is_probe_due(thread, time.used_ns))
    start_probes(guard, thread, node, /*sampled=*/true);
  start_run(guard, thread, node);
  if (is_clock_pair_stale(interval.end)) {
    store_clock_pair(guard);
    sys(SYS_prctl, PR_GET_NAME, thread.name);
  }
  return node;
}

}  // namespace

void on_sample_signal(int /*signal*/, siginfo_t* info, void* context) {
  if (keep_for_program(*info, context)) return;
  if (tls.thread == &unattached || !fork_wiped->same_process) return;
  Thread& thread = *tls.thread;
  const auto& interrupted = *static_cast<const ucontext_t*>(context);
  // The thread may just have waited for a lock, and the hook that is about to run can tell whose
  // wait that was. Not twice in a row, or code that lives in system calls would never be charged.
  const bool has_switched = thread.switches != nullptr && may_have_waited(thread);
  thread.left_to_hook = !thread.left_to_hook && (has_switched || cpu::has_left_kernel(interrupted));
  if (thread.left_to_hook) {
    take_sample(GlobalLock(InSampleHandler()), thread, *info, interrupted, 0);
  } else {
    Node& node = end_interval_with_sample(thread, *info, interrupted);
    note_sample(thread, node);
    follow_timed_names();
    end_overhead(thread, &node);
  }
}

}  // namespace arcprof::runtime
