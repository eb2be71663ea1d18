// Finds time off the CPU: what a thread's CPU clock has fallen behind the steady clock. The
// kernel's counts of context switches tell its two kinds apart. A thread is blocked if it has given
// up its CPU itself, until it runs again. It is preempted if the CPU was taken from it.
#pragma once

#include "runtime/tree/timing.h"

namespace arcprof::runtime {

// False only if the thread is known to have kept its CPU since the clocks were last compared.
inline bool may_have_waited(const Thread& thread) {
  const std::uint32_t* switches = read_once(thread.switches);
  return switches == nullptr || read_once(*switches) != thread.switches_seen;
}

struct CpuTime {
  std::uint64_t used_ns;         // by the thread, in all
  std::uint64_t blocked_ns = 0;  // these two since the last comparison
  std::uint64_t preempted_ns = 0;
  std::uint64_t times_blocked = 0;
};

CpuTime compare_clocks(Thread& thread);
// For a thread that has just got its record. Returns its CPU time.
std::uint64_t start_comparing_clocks(Thread& thread);

// Ends an interval that was the runtime's own. A preemption in it goes to `current`, if that is not
// null, since the program would have met it anyway. The caller must not hold the lock then.
void end_overhead(Thread& thread, Node* current);

// Gives blocked time to the system sites that were too short to check, and the rest to `node`.
void charge_wait(const GlobalLock& guard, Thread& thread, Node& node, const CpuTime& time);
// The same, taking the lock only if it must.
void charge_wait(Thread& thread, Node& node, const CpuTime& time);

}  // namespace arcprof::runtime
