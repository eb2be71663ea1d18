#include "runtime/threads/current_context.h"

#include "runtime/sampler/sampler.h"
#include "runtime/threads/thread.h"

namespace arcprof::runtime {

Thread* attach_or_recover() {
  if (tls.in_libc) return nullptr;
  if (!fork_wiped->same_process) on_unnoticed_fork();
  if (tls.thread != &unattached) return tls.thread;
  if (header == nullptr) return nullptr;
  const GlobalLock guard;
  return tls.thread != &unattached ? tls.thread : attach_thread(guard);
}

void look_for_wait(Thread& thread, Node& node, std::uint64_t now) {
  if (!may_have_waited(thread) && now - thread.compared_at < thresholds.between_comparisons) {
    thread.unchecked_site_ticks = 0;
    return;
  }
  if (thread.tid == 0) identify_thread(GlobalLock(), thread);
  const CpuTime time = compare_clocks(thread);
  charge_wait(thread, node, time);
  if (is_clock_pair_stale(now) || is_sample_overdue(thread, time.used_ns)) {
    const GlobalLock guard;
    store_clock_pair(guard);
    review_sampling(guard, thread);
  }
  thread.compared_at = now;
  end_overhead(thread, &node);
}

}  // namespace arcprof::runtime
