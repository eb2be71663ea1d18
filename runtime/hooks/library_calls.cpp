// The hook around calls of the C library that the runtime must know about (abi::LibraryCall).
#include <algorithm>
#include <utility>

#include "runtime/arcs/arcs.h"
#include "runtime/hooks/stale_frames.h"
#include "runtime/latency/latency.h"
#include "runtime/modules/startup_modules.h"
#include "runtime/sampler/full_stacks.h"
#include "runtime/sampler/sampler.h"
#include "runtime/sampler/signal_mask.h"
#include "runtime/storage/baseline.h"
#include "runtime/threads/current_context.h"
#include "runtime/threads/thread.h"
#include "runtime/threads/thread_names.h"
#include "runtime/tree/tree.h"
#include "runtime/work/work_counters.h"

namespace arcprof::runtime {
namespace {

// The edge to the system site, for the hook at `code`. Null if the file is full.
Edge* site_edge(Thread& thread, Node& current, std::uint64_t code, abi::Wait wait) {
  Ref first = find_edge(current, system_site_number(wait));
  if (Edge* edge = edge_for_site(first, code); edge != nullptr || is_out_of_space()) return edge;
  run_as_overhead(thread, current, [&](const GlobalLock& guard) {
    first = connect(guard, thread, current, 0, code, wait);
  });
  return edge_for_site(first, code);
}

void enter_system_site(Thread& thread, Node& current, std::uint64_t code, abi::Wait wait) {
  if (is_system_site(current)) return;
  if (Edge* edge = site_edge(thread, current, code, wait)) {
    thread.site_entered_at = charge_interval(thread, current);
    at<Node>(edge->callee).entered_at = program_clock(thread);
    thread.site_wait_before_ns = at<Node>(edge->callee).wait_ns;
    thread.site_preempted_ns = 0;
    thread.site_edge = edge;
    thread.current = handle_of(at<Node>(edge->callee));
  }
  tls.current_at_fork = thread.current;
}

void leave_system_site(Thread& thread, Node& site) {
  tls.current_at_fork = 0;
  if (!is_system_site(site)) return;
  const Interval interval = end_interval(thread);
  charge(site, interval);
  keep_journal(thread, site, interval);
  // Short visits are checked once they add up, so that many short waits are not taken for work.
  thread.unchecked_site = ref_of(&site);
  thread.unchecked_site_ticks += interval.ticks;
  if (thread.unchecked_site_ticks > thresholds.long_interval)
    look_for_wait(thread, site, interval.end);
  // Only for sharing the site's time among its lines, so a visit may go missing.
  if (Edge* edge = std::exchange(thread.site_edge, nullptr);
      edge != nullptr && edge->callee == ref_of(&site) && interval.end > thread.site_entered_at) {
    const std::uint64_t lost_ns = thread.site_preempted_ns;
    cpu::add(edge->ticks, format::excess(interval.end - thread.site_entered_at, ticks_in(lost_ns)));
    cpu::add(edge->wait_ns, format::excess(site.wait_ns - thread.site_wait_before_ns, lost_ns));
    note_stall(thread, at<Node>(site.parent),
               format::excess(program_clock(thread), site.entered_at));
  }
  thread.current = handle_of(at<Node>(site.parent));
}

// The call was not timed, but a wait since the last clock reading is almost surely its own.
void look_back_for_wait(Thread& thread, Node& current, std::uint64_t code, abi::Wait wait) {
  if (read_clock() - read_once(thread.last_tick) <= thresholds.long_interval) return;
  Interval interval = end_interval(thread);
  const std::uint64_t whole_ticks = interval.ticks;
  const CpuTime time = compare_clocks(thread);
  hold_journal(thread);
  Node* waiter = &current;
  if (Edge* edge = time.blocked_ns != 0 && !is_system_site(current)
                       ? site_edge(thread, current, code, wait)
                       : nullptr) {
    const std::uint64_t wait_ns = time.blocked_ns + time.preempted_ns;
    const std::uint64_t waited = std::min(ticks_in(wait_ns), interval.ticks);
    waiter = &at<Node>(edge->callee);
    cpu::add(edge->ticks, std::min(ticks_in(time.blocked_ns), waited));
    cpu::add(edge->wait_ns, time.blocked_ns);
    cpu::add(waiter->ticks, waited);
    interval.ticks -= waited;
  }
  charge_wait(thread, *waiter, time);
  charge(current, interval);
  if (waiter == &current) return;
  // Earlier calls may have had the other waits, but only as long as this hook saw no need to look.
  note_stall(thread, current,
             format::excess(std::min(ticks_in(time.blocked_ns), whole_ticks),
                            time.times_blocked > 1 ? thresholds.long_interval : 0));
}

// The program's handler must never see a sample, and must find the default action before its own.
void yield_signal() {
  const GlobalLock guard;
  for (Thread* each = first_thread(guard); each != nullptr; each = each->next)
    pause_sampling(guard, *each);
  uninstall_sampler(guard);
}

void adapt_to_signals(Thread& thread) {
  const GlobalLock guard;
  if (reclaim_signal(guard)) {
    for (Thread* each = first_thread(guard); each != nullptr; each = each->next) {
      if (!each->was_blocked) resume_sampling(guard, *each);
    }
  }
  review_sampling(guard, thread);
}

void prepare_for_drop(const GlobalLock& guard) {
  record_startup_objects(guard);
  prepare_to_lose_access(guard);
}

// The part that keeps the program from noticing the runtime. It must run even below a lost call.
void protect_program(Thread& thread, abi::LibraryCall kind, std::uint64_t argument) {
  using abi::LibraryCall;
  switch (kind) {
    case LibraryCall::kSignalWait:
      expect_signal_waits();
      if (is_own_process()) hide_sampler(GlobalLock(), thread);
      break;
    case LibraryCall::kSpawn:
    case LibraryCall::kMaskAccess:
      show_true_mask();
      break;
    case LibraryCall::kExec:
      show_true_mask();
      if (!is_own_process()) break;
      hide_sampler(GlobalLock(), thread);
      tls.in_exec = header->ending == format::Ending::kUnknown;
      if (tls.in_exec) header->ending = format::Ending::kExec;
      break;
    case LibraryCall::kReturned:
      if (std::exchange(tls.in_exec, false)) header->ending = format::Ending::kUnknown;
      if (reopen_signal()) follow_signal_mask(thread);
      break;
    case LibraryCall::kSignalAction:
      if (static_cast<int>(argument) == kSampleSignal && is_own_process()) yield_signal();
      break;
    case LibraryCall::kSignalsChanged:
      if (!is_own_process()) break;
      adapt_to_signals(thread);
      close_signal_if_taken();
      break;
    case LibraryCall::kMaskChanged:
      reopen_signal();
      follow_signal_mask(thread);
      break;
    case LibraryCall::kThreadNamed:
      if (is_own_process()) note_thread_name(GlobalLock(), thread, argument);
      break;
    case LibraryCall::kDropAccess:
      prepare_for_drop(GlobalLock());
      break;
    default:
      break;
  }
}

void time_library_call(Thread& thread, Node& current, abi::LibraryCall kind, std::uint64_t code,
                       abi::Wait wait) {
  using abi::LibraryCall;
  if (kind == LibraryCall::kSystemCall || kind == LibraryCall::kSignalWait ||
      kind == LibraryCall::kExec || kind == LibraryCall::kSpawn) {
    enter_system_site(thread, current, code, wait);
  } else if (kind == LibraryCall::kReturned) {
    leave_system_site(thread, current);
  } else if (kind == LibraryCall::kMayHaveWaited) {
    look_back_for_wait(thread, current, code, wait);
  }
}

// The time for which the function's system site has waited so far.
std::uint64_t waiting_below(const Node& frame, abi::Wait wait) {
  const Ref edge = find_edge(frame, system_site_number(wait));
  return edge != 0 ? at<Node>(at<Edge>(edge).callee).wait_ns : 0;
}

// Light code has no context of its own to take a wait, so the stack must tell whose it was.
void sample_wait(Thread& thread, Node& frame, abi::Wait wait, const Registers& registers,
                 std::uint64_t wait_ns) {
  const auto& site = at<Node>(at<Edge>(find_edge(frame, system_site_number(wait))).callee);
  wait_ns = thin_out_wait(registers, wait_ns);
  if (wait_ns == 0) return;
  run_as_overhead(thread, frame,
                  [&](const GlobalLock& guard) { store_wait(guard, site, registers, wait_ns); });
}

}  // namespace

extern "C" void arcprof_library_call(abi::LibraryCall kind, std::uint64_t argument,
                                     std::uint64_t code, std::uint64_t stack) {
  Thread* thread = find_thread();
  if (thread == nullptr || (kind == abi::LibraryCall::kMayHaveWaited && !may_have_waited(*thread)))
    return;
  if (kind == abi::LibraryCall::kFindCell)
    return find_cell(*thread, *reinterpret_cast<abi::WorkDescriptor*>(argument));
  if (kind == abi::LibraryCall::kLend) {
    thread->lent_function = argument;
    thread->lender = code;
    return;
  }
  protect_program(*thread, kind, argument);
  const Handle open = close_stale_frames(*thread, address_of(__builtin_dwarf_cfa()), code);
  Node* current = find_node(*thread, open);
  if (current == nullptr) return;
  const abi::Wait wait = is_system_site(*current) ? wait_of(*current) : abi::wait_in(argument);
  if (!has_light_code || code == 0) return time_library_call(*thread, *current, kind, code, wait);

  Node& frame = is_system_site(*current) ? at<Node>(current->parent) : *current;
  const std::uint64_t before_ns =
      is_system_site(*current) ? thread->site_wait_before_ns : waiting_below(frame, wait);
  time_library_call(*thread, *current, kind, code, wait);
  const std::uint64_t wait_ns = format::excess(waiting_below(frame, wait), before_ns);
  if (wait_ns == 0 || is_paused() || code_of(frame.function).holds(code)) return;
  Registers registers;
  cpu::read_registers_at_hook(code, stack, __builtin_frame_address(0), registers);
  sample_wait(*thread, frame, wait, registers, wait_ns);
}

}  // namespace arcprof::runtime
