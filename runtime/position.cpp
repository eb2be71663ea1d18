#include "runtime/position.h"

#include "runtime/process.h"
#include "runtime/sampler.h"
#include "runtime/thread.h"
#include "runtime/tree.h"

namespace arcprof::runtime {

Thread* find_thread() {
  if (tls.in_libc) return nullptr;
  if (!fork_wiped->same_process) recover_from_fork();
  if (tls.thread != &unattached) return tls.thread;
  if (header == nullptr) return nullptr;
  const Exclusive guard;
  return tls.thread != &unattached ? tls.thread : attach_thread(guard);
}

Node* find_node(Thread& thread, const Table& table) {
  if (table.node == 0) return nullptr;
  if (at<Node>(table.node).thread == thread.self) return &at<Node>(table.node);
  return own_node(Exclusive(), thread, table);
}

void look_for_wait(Thread& thread, Node& node, std::uint64_t now) {
  if (!may_have_waited(thread) && now - thread.compared_at < thresholds.between_comparisons) {
    thread.unchecked_site_ticks = 0;
    return;
  }
  const CpuTime time = compare_clocks(thread);
  charge_wait(thread, node, time.wait_ns);
  if (is_clock_pair_stale(now) || is_sample_overdue(thread, time.used_ns)) {
    const Exclusive guard;
    store_clock_pair(guard);
    review_sampling(guard, thread);
  }
  thread.compared_at = now;
  end_overhead(thread);
}

}  // namespace arcprof::runtime
