// The clock that times calls. Its unit is called a tick. Where the processor has a counter that
// runs at one rate on every core (the TSC, or aarch64's virtual counter), ticks are that counter's.
// Elsewhere they are nanoseconds of CLOCK_MONOTONIC, which is slower to read.
#pragma once

#include <cstdint>

#include "arcprof/internal/format.h"
#include "runtime/base/cpu.h"

namespace arcprof::runtime {

extern format::Clock clock_kind;
inline constexpr std::uint64_t kLongestKernelTickNs = 10'000'000;
extern std::uint64_t kernel_tick_ns;  // the period of the kernel's scheduler

void choose_clock();
std::uint64_t monotonic_ns();

inline std::uint64_t read_clock() {
  if (clock_kind == format::Clock::kTsc) [[likely]]
    return cpu::read_counter();
  return monotonic_ns();
}

// Both clocks at one moment. Two such pairs give the rate of ticks.
format::ClockPair read_clock_pair();

// 0 if that thread is not in this process.
std::uint64_t thread_cpu_ns(std::uint32_t tid);

// A thread's CPU time as the kernel's ticks have met it. Each tick adds its length to one of these.
struct TickTimes {
  std::uint64_t user_ns;
  std::uint64_t kernel_ns;
};
TickTimes thread_tick_times(std::uint32_t tid);

// From the clock's low bits, which is random enough to keep out of step with a program.
std::uint32_t random_below(std::uint32_t limit);

}  // namespace arcprof::runtime
