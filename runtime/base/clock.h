// The clock that times calls. Its unit is called a tick. Where the processor has a counter that
// runs at one rate on every core (the TSC, or aarch64's virtual counter), ticks are that counter's.
// Elsewhere they are nanoseconds of CLOCK_MONOTONIC, which is slower to read.
#pragma once

#include <cstdint>

#include "arcprof/internal/format.h"
#include "runtime/base/cpu.h"

namespace arcprof::runtime {

extern format::Clock clock_kind;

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

}  // namespace arcprof::runtime
