// The counter whose ticks a running process on this machine records.
#pragma once

#include <cstdint>

namespace arcprof::profile {

inline std::uint64_t read_counter() {
#ifdef __aarch64__
  std::uint64_t ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return __builtin_ia32_rdtsc();
#endif
}

}  // namespace arcprof::profile
