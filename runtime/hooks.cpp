// What the inline hooks call when they cannot do the work themselves.
#include <algorithm>

#include "runtime/process.h"
#include "runtime/sampler.h"
#include "runtime/settings.h"
#include "runtime/thread.h"
#include "runtime/timing.h"
#include "runtime/tree.h"

namespace arcprof::runtime {
namespace {

// A timed call's token: the sign bit, its edge, and the low bits of its start, on a clock that
// stands still during the thread's overhead.
constexpr int kStartBits = 37;
constexpr std::uint64_t kStartMask = (std::uint64_t{1} << kStartBits) - 1;
constexpr std::uint64_t kTimed = std::uint64_t{1} << 63;

Edge& edge_of(std::uint64_t token) {
  return at<Edge>(static_cast<Ref>((token ^ kTimed) >> kStartBits));
}

// Current below a call that could not be recorded, so that no arc gets a wrong caller.
struct {
  Table table;
  Slot slot;
} lost;

bool is_usable(const Thread& thread, const Table& table) {
  return table.owner == thread.self && fork_wiped->same_process;
}

// Null if nothing is being recorded, or the file has no room for the thread.
[[gnu::noinline]] Thread* find_thread() {
  if (tls.in_libc) return nullptr;
  if (!fork_wiped->same_process) recover_from_fork();
  if (tls.thread != &unattached) return tls.thread;
  if (header == nullptr) return nullptr;
  const Exclusive guard;
  return tls.thread != &unattached ? tls.thread : attach_thread(guard);
}

// Null below a lost call.
[[gnu::noinline]] Node* find_node(Thread& thread, const Table& table) {
  if (table.node == 0) return nullptr;
  if (at<Node>(table.node).thread == thread.self) return &at<Node>(table.node);
  const Exclusive guard;
  return own_node(guard, thread, table);
}

[[gnu::noinline]] void look_for_wait(Thread& thread, Node& node, std::uint64_t now) {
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
  thread.overhead_ticks += end_interval(thread).ticks;
}

// Ends an interval, and returns the time.
[[gnu::always_inline]] inline std::uint64_t account(Thread& thread, Node& node) {
  const Interval interval = end_interval(thread);
  charge(node, interval);
  if (interval.ticks <= thresholds.long_interval) [[likely]]
    return interval.end;
  look_for_wait(thread, node, interval.end);
  return read_once(thread.last_tick);
}

// Runs the runtime's own slow work, and keeps its time out of the program's.
template <typename Work>
auto aside(Thread& thread, Node& current, Work work) {
  account(thread, current);
  struct Stopwatch {
    Thread& thread;
    ~Stopwatch() { end_overhead(thread); }
  } const stopwatch{thread};
  const Exclusive guard;
  return work(guard);
}

[[gnu::noinline]] void consider_untiming(Thread& thread, Node& caller, Ref first,
                                         std::uint32_t number) {
  if (!is_hot_and_short(first)) return;
  aside(thread, caller,
        [&](const Exclusive& guard) { stop_timing(guard, thread, caller, number); });
}

[[gnu::always_inline]] inline std::uint64_t enter_timed(Thread& thread, Edge& edge) {
  auto& callee = at<Node>(edge.callee);
  cpu::add(edge.calls, 1);
  const std::uint64_t start = account(thread, at<Node>(edge.caller)) - thread.overhead_ticks;
  if (callee.parent == edge.caller) callee.entered_at = start;
  thread.current = table_address(callee);
  return kTimed | std::uint64_t{ref_of(&edge)} << kStartBits | (start & kStartMask);
}

// An untimed edge that is not in its home slot.
[[gnu::noinline]] std::uint64_t enter_untimed(Thread& thread, Table& table, Slot& slot) {
  cpu::add(slot.calls, 1);
  const std::uint64_t collisions = ++table.collisions;
  auto& caller = at<Node>(table.node);
  if (collisions >= 64 && (collisions & (collisions - 1)) == 0) {
    aside(thread, caller,
          [&](const Exclusive& guard) { resolve_collision(guard, thread, caller, slot.function); });
  }
  thread.current = slot.next;
  return table_address(caller);
}

// The first call of a thread, function, edge or call site; or the current table is old or foreign.
[[gnu::noinline]] std::uint64_t enter_slowly(abi::Descriptor& descriptor,
                                             std::uint64_t return_address, std::uint64_t code) {
  Thread* thread = find_thread();
  if (thread == nullptr) {
    if (header != nullptr && !tls.in_libc)
      __atomic_fetch_add(&header->lost_calls, 1, __ATOMIC_RELAXED);
    return 0;
  }
  const std::uint64_t before = thread->current;
  if (Node* caller = find_node(*thread, table_at(before))) {
    auto& table = at<Table>(caller->table);
    const std::uint32_t number = number_of(descriptor);
    Found found = find_slot(*thread, table, number);
    if (found.slot != nullptr && found.slot->key == slot_key(*thread, number)) {
      cpu::add(found.slot->calls, 1);
      thread->current = found.slot->next;
      return address_of(&table);
    }
    if (edge_for_site(found.edge, return_address) == nullptr && !is_out_of_space()) {
      found.edge = aside(*thread, *caller, [&](const Exclusive& guard) {
        const Ref function = register_function(guard, descriptor, code);
        return function != 0 ? connect(guard, *thread, *caller, function, return_address) : 0;
      });
    }
    if (found.edge != 0) {
      Edge* edge = edge_for_site(found.edge, return_address);
      return enter_timed(*thread, edge != nullptr ? *edge : at<Edge>(found.edge));
    }
  }
  __atomic_fetch_add(&header->lost_calls, 1, __ATOMIC_RELAXED);
  thread->current = address_of(&lost);
  return before;
}

[[gnu::always_inline]] inline void record_duration(const Thread& thread, Edge& edge,
                                                   std::uint64_t token, std::uint64_t now) {
  const std::uint64_t end = now - thread.overhead_ticks;
  // The token's bits cover a minute. For longer calls the node has the rest, unless the function
  // was entered again meanwhile, on another stack.
  const std::uint64_t entered_at = at<Node>(edge.callee).entered_at;
  const bool whole = ((entered_at ^ token) & kStartMask) == 0;
  const std::uint64_t ticks = whole ? end - entered_at : (end - token) & kStartMask;
  if (ticks > (whole ? kTimed : kStartMask - thresholds.long_interval))
    return;  // the clock went back
  cpu::add(edge.ticks, ticks);
  if (ticks > edge.slowest_ticks) [[unlikely]] {
    edge.slowest_ticks = ticks;
    edge.slowest_at = now - ticks;
  }
}

const Table& callers_table(std::uint64_t token) {
  if ((token & kTimed) == 0) return table_at(token);
  // Its first table, which follows it: a parent process's later ones are not mapped here.
  return at<Table>(edge_of(token).caller + 1);
}

// Makes `node` current, or `lost` for null. Returns the time.
std::uint64_t move_to(Thread& thread, Node* node) {
  Node* from = find_node(thread, table_at(thread.current));
  if (from == nullptr) from = node != nullptr ? node : &at<Node>(thread.root);
  const std::uint64_t now = account(thread, *from);
  thread.current = node != nullptr ? table_address(*node) : address_of(&lost);
  return now;
}

[[gnu::noinline]] void leave_slowly(std::uint64_t token) {
  Thread* thread = find_thread();
  if (thread == nullptr) return;
  const std::uint64_t now = move_to(*thread, find_node(*thread, callers_table(token)));
  if ((token & kTimed) != 0 && at<Node>(edge_of(token).caller).thread == thread->self) {
    record_duration(*thread, edge_of(token), token, now);
  }
}

// The node for a function's frame or a system site. Null if the file is full.
Node* callee_node(Thread& thread, Node& caller, abi::Descriptor* descriptor, std::uint64_t code) {
  const std::uint32_t number = descriptor != nullptr ? number_of(*descriptor) : kSystemSiteNumber;
  Ref edge = find_slot(thread, at<Table>(caller.table), number).edge;
  if (edge == 0 && !is_out_of_space()) {
    const Exclusive guard;
    const Ref function = descriptor != nullptr ? register_function(guard, *descriptor, code) : 0;
    if (function != 0 || descriptor == nullptr)
      edge = connect(guard, thread, caller, function, kAnySite);
  }
  return edge != 0 ? &at<Node>(at<Edge>(edge).callee) : nullptr;
}

void enter_system_site(Thread& thread, Node& current) {
  if ((current.flags & Node::kSystemSite) != 0) return;
  if (Node* site = callee_node(thread, current, nullptr, 0)) {
    account(thread, current);
    thread.current = table_address(*site);
  }
  tls.current_at_fork = thread.current;
}

void leave_system_site(Thread& thread, Node& site) {
  tls.current_at_fork = 0;
  if ((site.flags & Node::kSystemSite) == 0) return;
  const Interval interval = end_interval(thread);
  charge(site, interval);
  // Short visits are checked once they add up, so that many short waits are not taken for work.
  thread.unchecked_site = ref_of(&site);
  thread.unchecked_site_ticks += interval.ticks;
  if (thread.unchecked_site_ticks > thresholds.long_interval)
    look_for_wait(thread, site, interval.end);
  thread.current = table_address(at<Node>(site.parent));
}

// The call was not timed, but a wait since the last clock reading is almost surely its own.
void look_back_for_wait(Thread& thread, Node& current) {
  if (read_clock() - read_once(thread.last_tick) <= thresholds.long_interval) return;
  Interval interval = end_interval(thread);
  const std::uint64_t wait_ns = compare_clocks(thread).wait_ns;
  Node* site = wait_ns != 0 && (current.flags & Node::kSystemSite) == 0
                   ? callee_node(thread, current, nullptr, 0)
                   : nullptr;
  if (site != nullptr) {
    const std::uint64_t waited = std::min(ticks_in(wait_ns), interval.ticks);
    cpu::add(site->ticks, waited);
    interval.ticks -= waited;
  }
  charge_wait(thread, site != nullptr ? *site : current, wait_ns);
  charge(current, interval);
}

bool is_own_process() { return sys(SYS_getpid) == header->lineage[0].pid; }  // not a child of vfork

void on_site(Thread& thread, Node& current, abi::Site site, std::uint64_t argument) {
  using abi::Site;
  switch (site) {
    case Site::kSystemCall:
      enter_system_site(thread, current);
      break;
    case Site::kReturned:
      leave_system_site(thread, current);
      if (header->ending == format::Ending::kExec) header->ending = format::Ending::kUnknown;
      break;
    case Site::kMayHaveWaited:
      look_back_for_wait(thread, current);
      break;
    case Site::kSignalWait:
      if (thread.source != Thread::Source::kNone && is_own_process())
        hide_sampler(Exclusive(), thread);
      enter_system_site(thread, current);
      break;
    case Site::kExec:
      enter_system_site(thread, current);
      if (header->ending == format::Ending::kUnknown && is_own_process())
        header->ending = format::Ending::kExec;
      break;
    case Site::kSignalAction:
      if (static_cast<int>(argument) == kSampleSignal && is_own_process()) {
        const Exclusive guard;
        for (Thread* each = first_thread(guard); each != nullptr; each = each->next)
          pause_sampling(guard, *each);
        uninstall_sampler(guard);
      }
      break;
    case Site::kSignalsChanged:
      if (is_own_process()) {
        const Exclusive guard;
        if (reclaim_signal(guard)) {
          for (Thread* each = first_thread(guard); each != nullptr; each = each->next)
            resume_sampling(guard, *each);
        }
        review_sampling(guard, thread);
      }
      break;
    case Site::kDropAccess:
      prepare_to_lose_access(Exclusive());
      break;
    case Site::kNone:
      break;
  }
}

}  // namespace

// Called from entry_points.S, which also passes the hook's own address.

extern "C" std::uint64_t arcprof_enter(abi::Descriptor& descriptor, std::uint64_t return_address,
                                       std::uint64_t code) {
  Thread& thread = *tls.thread;
  Table& table = table_at(thread.current);
  if (is_usable(thread, table)) [[likely]] {
    const std::uint32_t number = number_of(descriptor);
    if (const Found found = find_slot(thread, table, number); found.slot != nullptr) [[likely]] {
      if (found.slot->key == slot_key(thread, number))
        return enter_untimed(thread, table, *found.slot);
      if (Edge* edge = edge_for_site(found.edge, return_address)) [[likely]] {
        if (settings.mode == format::Mode::kAuto && edge->calls % 8 == 7) {
          consider_untiming(thread, at<Node>(table.node), found.edge, number);
        }
        return enter_timed(thread, *edge);
      }
    }
  }
  return enter_slowly(descriptor, return_address, code);
}

extern "C" void arcprof_leave(std::uint64_t /*unused*/, std::uint64_t token) {
  Thread& thread = *tls.thread;
  const Table& table = table_at(thread.current);
  if ((token & kTimed) != 0 && is_usable(thread, table)) [[likely]] {
    Edge& edge = edge_of(token);
    const auto& caller = at<Node>(edge.caller);
    if (caller.thread == thread.self) [[likely]] {
      const std::uint64_t now = account(thread, at<Node>(table.node));
      thread.current = table_address(caller);
      record_duration(thread, edge, token, now);
      return;
    }
  }
  leave_slowly(token);
}

extern "C" void arcprof_resume(abi::Descriptor& descriptor, std::uint64_t token,
                               std::uint64_t code) {
  Thread* thread = find_thread();
  if (thread == nullptr) return;
  Node* caller = find_node(*thread, callers_table(token));
  move_to(*thread, caller != nullptr ? callee_node(*thread, *caller, &descriptor, code) : nullptr);
}

extern "C" void arcprof_site(abi::Site site, std::uint64_t argument) {
  Thread* thread = tls.thread;
  const bool attached = thread != &unattached && fork_wiped->same_process;
  if (attached && site == abi::Site::kMayHaveWaited && !may_have_waited(*thread)) return;
  if (!attached) thread = find_thread();
  if (thread == nullptr) return;
  Node* current = find_node(*thread, table_at(thread->current));
  if (current != nullptr) on_site(*thread, *current, site, argument);
}

}  // namespace arcprof::runtime
