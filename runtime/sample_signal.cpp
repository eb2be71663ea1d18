#include "runtime/sample_signal.h"

#include <sys/prctl.h>

#include "runtime/sample_store.h"
#include "runtime/sampler.h"
#include "runtime/thread.h"
#include "runtime/timing.h"

namespace arcprof::runtime {
namespace {

// Returns the node that was sampled.
Node& take_sample(const Exclusive& guard, Thread& thread, const siginfo_t& info,
                  const ucontext_t& interrupted, std::uint64_t cpu_ns) {
  const std::uint64_t weight_ns = accept_sample(guard, thread, info, cpu_ns);
  Node& node = node_to_charge(guard, thread);
  if (weight_ns != 0) store_sample(guard, node, interrupted, weight_ns);
  return node;
}

}  // namespace

void on_sample_signal(int /*signal*/, siginfo_t* info, void* context) {
  if (tls.thread == &unattached || !fork_wiped->same_process) return;
  Thread& thread = *tls.thread;
  const auto& interrupted = *static_cast<const ucontext_t*>(context);
  // The system call may have waited for a lock, and the hook that is about to run can tell whose
  // wait that was. Not twice in a row, or code that lives in system calls would never be charged.
  thread.left_to_hook = !thread.left_to_hook && cpu::has_left_kernel(interrupted);
  if (thread.left_to_hook) {
    take_sample(Exclusive(), thread, *info, interrupted, thread_cpu_ns(thread.tid));
    return;
  }
  const Interval interval = end_interval(thread);
  const CpuTime time = compare_clocks(thread);
  const Exclusive guard;
  const Thread::Source source = thread.source;
  Node& node = take_sample(guard, thread, *info, interrupted, time.used_ns);
  cpu::add(node.ticks, interval.ticks);
  charge_wait(thread, node, time);
  if (is_clock_pair_stale(interval.end)) {
    store_clock_pair(guard);
    sys(SYS_prctl, PR_GET_NAME, thread.name);
  }
  end_overhead(thread, thread.source == source ? &node : nullptr);  // opening a perf event blocks
}

}  // namespace arcprof::runtime
