// The hook around calls of the C library that the runtime must know about (abi::Site).
#include <algorithm>
#include <utility>

#include "runtime/position.h"
#include "runtime/sampler.h"
#include "runtime/thread.h"
#include "runtime/tree.h"

namespace arcprof::runtime {
namespace {

bool is_system_site(const Node& node) { return (node.flags & Node::kSystemSite) != 0; }

// A child of vfork runs on its parent's memory, but has signal settings and an image of its own.
bool is_own_process() { return sys(SYS_getpid) == header->lineage[0].pid; }

// The edge to the system site, for the hook at `code`. Null if the file is full.
Edge* site_edge(Thread& thread, Node& current, std::uint64_t code) {
  Ref first = find_slot(thread, at<Table>(current.table), kSystemSiteNumber).edge;
  if (Edge* edge = edge_for_site(first, code); edge != nullptr || is_out_of_space()) return edge;
  aside(thread, current,
        [&](const Exclusive& guard) { first = connect(guard, thread, current, 0, code); });
  return edge_for_site(first, code);
}

void enter_system_site(Thread& thread, Node& current, std::uint64_t code) {
  if (is_system_site(current)) return;
  if (Edge* edge = site_edge(thread, current, code)) {
    thread.site_entered_at = account(thread, current);
    thread.site_edge = edge;
    thread.current = table_address(at<Node>(edge->callee));
  }
  tls.current_at_fork = thread.current;
}

void leave_system_site(Thread& thread, Node& site) {
  tls.current_at_fork = 0;
  if (!is_system_site(site)) return;
  const Interval interval = end_interval(thread);
  charge(site, interval);
  // Only for sharing the site's time among its lines, so a visit may go missing.
  if (Edge* edge = std::exchange(thread.site_edge, nullptr);
      edge != nullptr && edge->callee == ref_of(&site) && interval.end > thread.site_entered_at) {
    cpu::add(edge->ticks, interval.end - thread.site_entered_at);
  }
  // Short visits are checked once they add up, so that many short waits are not taken for work.
  thread.unchecked_site = ref_of(&site);
  thread.unchecked_site_ticks += interval.ticks;
  if (thread.unchecked_site_ticks > thresholds.long_interval)
    look_for_wait(thread, site, interval.end);
  thread.current = table_address(at<Node>(site.parent));
}

// The call was not timed, but a wait since the last clock reading is almost surely its own.
void look_back_for_wait(Thread& thread, Node& current, std::uint64_t code) {
  if (read_clock() - read_once(thread.last_tick) <= thresholds.long_interval) return;
  Interval interval = end_interval(thread);
  const std::uint64_t wait_ns = compare_clocks(thread).wait_ns;
  Node* waiter = &current;
  if (Edge* edge =
          wait_ns != 0 && !is_system_site(current) ? site_edge(thread, current, code) : nullptr) {
    const std::uint64_t waited = std::min(ticks_in(wait_ns), interval.ticks);
    waiter = &at<Node>(edge->callee);
    cpu::add(edge->ticks, waited);
    cpu::add(waiter->ticks, waited);
    interval.ticks -= waited;
  }
  charge_wait(thread, *waiter, wait_ns);
  charge(current, interval);
}

// The program's handler must never see a sample, and must find the default action before its own.
void yield_signal() {
  const Exclusive guard;
  for (Thread* each = first_thread(guard); each != nullptr; each = each->next)
    pause_sampling(guard, *each);
  uninstall_sampler(guard);
}

void adapt_to_signals(Thread& thread) {
  const Exclusive guard;
  if (reclaim_signal(guard)) {
    for (Thread* each = first_thread(guard); each != nullptr; each = each->next)
      resume_sampling(guard, *each);
  }
  review_sampling(guard, thread);
}

void on_site(Thread& thread, Node& current, abi::Site site, std::uint64_t argument,
             std::uint64_t code) {
  using abi::Site;
  using format::Ending;
  switch (site) {
    case Site::kSystemCall:
      enter_system_site(thread, current, code);
      break;
    case Site::kSignalWait:
      enter_system_site(thread, current, code);
      if (thread.source != Thread::Source::kNone && is_own_process())
        hide_sampler(Exclusive(), thread);
      break;
    case Site::kExec:
      enter_system_site(thread, current, code);
      if (header->ending == Ending::kUnknown && is_own_process()) header->ending = Ending::kExec;
      break;
    case Site::kReturned:
      leave_system_site(thread, current);
      if (header->ending == Ending::kExec) header->ending = Ending::kUnknown;
      break;
    case Site::kMayHaveWaited:
      look_back_for_wait(thread, current, code);
      break;
    case Site::kSignalAction:
      if (static_cast<int>(argument) == kSampleSignal && is_own_process()) yield_signal();
      break;
    case Site::kSignalsChanged:
      if (is_own_process()) adapt_to_signals(thread);
      break;
    case Site::kDropAccess:
      prepare_to_lose_access(Exclusive());
      break;
    case Site::kNone:
      break;
  }
}

}  // namespace

extern "C" void arcprof_site(abi::Site site, std::uint64_t argument, std::uint64_t code) {
  Thread* thread = tls.thread;
  const bool attached = thread != &unattached && fork_wiped->same_process;
  if (attached && site == abi::Site::kMayHaveWaited && !may_have_waited(*thread)) return;
  if (!attached) thread = find_thread();
  if (thread == nullptr) return;
  Node* current = find_node(*thread, table_at(thread->current));
  if (current != nullptr) on_site(*thread, *current, site, argument, code);
}

}  // namespace arcprof::runtime
