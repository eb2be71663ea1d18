// Finds the calling thread's record and its current node, and charges elapsed time to that node. A
// hook's slow path begins here, because it cannot assume that all is in order: the thread may be
// new, the process may just have forked, or a fiber may have brought a node of another thread.
#pragma once

#include "runtime/tree/journal.h"
#include "runtime/tree/tree.h"
#include "runtime/tree/waits.h"

namespace arcprof::runtime {

// Called when a hook finds itself in a child whose fork ran no handler. runtime/process/ sets it
// before recording starts.
inline void (*on_unnoticed_fork)() = nullptr;

// Attaches the thread, or recovers from a fork, if need be. Null if nothing can be recorded.
Thread* attach_or_recover();

inline Thread* find_thread() {
  if (cpu::kIsOftenEmulated && fork_wiped->is_never_wiped && header != nullptr && !is_own_process())
    fork_wiped->same_process = false;
  return tls.thread != &unattached && fork_wiped->same_process ? tls.thread : attach_or_recover();
}

// As own_node(), but mostly without the lock.
Node* adopt_node(Thread& thread, const Node& foreign);

// This thread's node for a handle, which may be another thread's or the parent process's. Null
// below a lost call.
inline Node* find_node(Thread& thread, Handle handle) {
  Node* node = node_at(handle);
  return node == nullptr || node->thread == thread.self ? node : adopt_node(thread, *node);
}

// After a long interval: finds out how much of it was waiting, and sees to the sampler and clock.
void look_for_wait(Thread& thread, Node& node, std::uint64_t now);

// Finds out whether the program has taken the sampler's signal, if samples have stopped coming.
void check_sampler(Thread& thread, Node& node);

// Charges the time since the last clock reading to `node`, and returns the clock's new reading.
inline std::uint64_t charge_interval(Thread& thread, Node& node) {
  const Interval interval = end_interval(thread);
  charge(node, interval);
  keep_journal(thread, node, interval);
  if (interval.ticks > thresholds.long_interval) [[unlikely]] {
    look_for_wait(thread, node, interval.end);
  } else if ((interval.end ^ (interval.end - interval.ticks)) >> kSamplerCheckBit != 0) {
    check_sampler(thread, node);
  } else {
    return interval.end;
  }
  return read_once(thread.last_tick);
}

// Runs the runtime's own slow work, and keeps its time out of the program's.
template <typename Work>
void run_as_overhead(Thread& thread, Node& current, Work work) {
  charge_interval(thread, current);
  work(GlobalLock());
  end_overhead(thread, nullptr);
}

}  // namespace arcprof::runtime
