// How elapsed time reaches the tree. The clock is read when a timed call begins or ends, and at
// each sample. Each reading ends an interval, which is charged to the node that was current:
//
//   clock read at   main calls f    a sample     f returns
//   ------------------|---------------|------------|------------> time
//   charged to   main         f              f          main
//
// So no frame has to be popped for the times to be right, and a thread's intervals add up to its
// elapsed time. After a long interval the runtime also reads the thread's CPU clock. What that has
// fallen behind is time spent waiting.
#pragma once

#include "runtime/base/clock.h"
#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// In ticks.
struct Thresholds {
  std::uint64_t short_call;           // calls that average less are not worth timing
  std::uint64_t long_interval;        // may hide a wait, and is worth a system call to find out
  std::uint64_t between_comparisons;  // at most, so that a sampler that has gone quiet is noticed
};

extern Thresholds thresholds asm("arcprof_thresholds");
void set_thresholds();

struct Interval {
  std::uint64_t end;
  std::uint64_t ticks;
};

inline Interval end_interval(Thread& thread) {
  for (;;) {  // again, if a signal handler has ended one meanwhile
    const std::uint64_t start = read_once(thread.last_tick);
    const std::uint64_t end = read_clock();
    if (cpu::replace(thread.last_tick, start, end)) [[likely]] {
      return {end, end > start ? end - start : 0};
    }
  }
}

inline void charge(Node& node, const Interval& interval) {
  cpu::add(node.ticks, interval.ticks);
  cpu::add(node.intervals, 1);
}

// False only if the thread is known to have kept its CPU since the clocks were last compared.
inline bool may_have_waited(const Thread& thread) {
  const std::uint32_t* switches = read_once(thread.switches);
  return switches == nullptr || read_once(*switches) != thread.switches_seen;
}

struct CpuTime {
  std::uint64_t used_ns;  // by the thread, in all
  std::uint64_t wait_ns;  // since the last comparison
  bool blocked = false;   // the thread gave up its CPU itself, and was not just preempted
};

// Holds the monotonic clock against the thread's CPU clock.
CpuTime compare_clocks(Thread& thread);

// Ends an interval that was the runtime's own. If the work could not block, name the current node:
// a wait is then a preemption, which the program would have met anyway.
void end_overhead(Thread& thread, Node* preempted);

// Gives a wait to the system sites that were too short to check, and the rest to `node`.
void charge_wait(Thread& thread, Node& node, const CpuTime& time);

// Keeps the rate of ticks in the header as exact as the run so far allows.
bool is_clock_pair_stale(std::uint64_t now);
void store_clock_pair(const GlobalLock& guard);

// The number of a function's calls from one caller, if they have proved many and short; else 0.
std::uint64_t calls_if_hot_and_short(const Edge& first);

std::uint64_t ticks_in(std::uint64_t ns);

}  // namespace arcprof::runtime
