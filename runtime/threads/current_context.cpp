#include "runtime/threads/current_context.h"

#include "runtime/sampler/sampler.h"
#include "runtime/threads/thread.h"
#include "runtime/tree/call_sampling.h"
#include "runtime/tree/retiming.h"

namespace arcprof::runtime {

Thread* attach_or_recover() {
  if (tls.in_libc) return nullptr;
  if (!fork_wiped->same_process) on_unnoticed_fork();
  if (tls.thread != &unattached) return tls.thread;
  if (header == nullptr) return nullptr;
  const GlobalLock guard;
  return tls.thread != &unattached ? tls.thread : attach_thread(guard);
}

Node* adopt_node(Thread& thread, const Node& foreign) {
  // An entry holds both nodes in one word, so that a signal handler cannot tear it.
  constexpr std::size_t kEntries = 512;
  const std::uint64_t ref = ref_of(&foreign);
  const std::size_t place = ref % kEntries;
  const std::uint64_t entry = thread.adopted != nullptr ? read_once(thread.adopted[place]) : 0;
  if (entry >> 32 == ref) return &at<Node>(static_cast<Ref>(entry));

  const GlobalLock guard;
  Node* own = own_node(guard, thread, address_of(&foreign));
  if (thread.adopted == nullptr)
    thread.adopted = static_cast<std::uint64_t*>(map_private(kEntries * sizeof entry));
  if (own != nullptr && thread.adopted != nullptr) thread.adopted[place] = ref << 32 | ref_of(own);
  return own;
}

void look_for_wait(Thread& thread, Node& node, std::uint64_t now) {
  if (!may_have_waited(thread) && now - thread.compared_at < thresholds.between_comparisons) {
    thread.unchecked_site_ticks = 0;
    return;
  }
  // That record is no thread's, so nothing would ever stop a sampler that was started for it.
  if ((thread.flags & Thread::kCalibration) != 0) return;
  if (thread.tid == 0) identify_thread(GlobalLock(), thread);
  const CpuTime time = compare_clocks(thread);
  charge_wait(thread, node, time);
  if (is_clock_pair_stale(now) || is_sample_overdue(thread, time.used_ns)) {
    const GlobalLock guard;
    store_clock_pair(guard);
    review_sampling(guard, thread);
  }
  // A thread that keeps step with the tick may never meet one.
  if (time.blocked_ns != 0 && thread.source == Thread::Source::kTimer) note_wake(thread);
  Node& frame = is_system_site(node) ? at<Node>(node.parent) : node;
  if (is_in_span(frame) && is_probe_due(thread, time.used_ns))
    start_probes(GlobalLock(), thread, frame, /*sampled=*/false);
  follow_timed_names();
  thread.compared_at = now;
  end_overhead(thread, &node);
}

void check_sampler(Thread& thread, Node& node) {
  if (!thread.may_sample) return;
  if (is_sample_overdue(thread, thread_cpu_ns(thread.tid))) review_sampling(GlobalLock(), thread);
  end_overhead(thread, &node);
}

}  // namespace arcprof::runtime
