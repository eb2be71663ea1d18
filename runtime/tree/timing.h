// How elapsed time reaches the tree. The clock is read when a timed call begins or ends, and at
// each sample. Each reading ends an interval, which is charged to the node that was current:
//
//   clock read at   main calls f    a sample     f returns
//   ------------------|---------------|------------|------------> time
//   charged to   main         f              f          main
//
// So no frame has to be popped for the times to be right, and a thread's intervals add up to its
// elapsed time. After a long interval the runtime looks for a wait in it (waits.h).
#pragma once

#include "runtime/base/clock.h"
#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// The benchmark builds a runtime without histograms and slowest calls, to see what they cost.
#ifdef ARCPROF_WITHOUT_LATENCY
inline constexpr bool kRecordsLatency = false;
#else
inline constexpr bool kRecordsLatency = true;
#endif

// In ticks.
struct Thresholds {
  std::uint64_t short_call;           // calls that average less are not worth timing
  std::uint64_t long_interval;        // may hide a wait, and is worth a system call to find out
  std::uint64_t between_comparisons;  // at most, so that a sampler that has gone quiet is noticed
};

// In mode exact a thread may have no long interval for minutes. So its sampler is also checked
// whenever this bit of the clock changes, which takes some milliseconds.
inline constexpr int kSamplerCheckBit = 24;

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

// Keeps the rate of ticks in the header as exact as the run so far allows, and the clock's costs
// too.
bool is_clock_pair_stale(std::uint64_t now);
void store_clock_pair(const GlobalLock& guard);

// The number of a function's calls from one caller, if they have proved many and short; else 0.
std::uint64_t calls_if_hot_and_short(const Edge& first);

std::uint64_t ticks_in(std::uint64_t ns);
std::uint64_t ns_in(std::uint64_t ticks);

}  // namespace arcprof::runtime
