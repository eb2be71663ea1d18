#include "runtime/first_sample.h"

#include <ctime>

#include "runtime/sample_store.h"
#include "runtime/settings.h"

namespace arcprof::runtime {

void sample_at_first_tick(const Thread& thread) {
  // Long enough for the thread to be in its own code, and short enough for the first tick to count.
  constexpr long kFirstSampleNs = 20'000;
  timespec tick{};
  sys(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
  const auto tick_ns = static_cast<std::uint64_t>(tick.tv_nsec);
  if (thread.source != Thread::Source::kTimer || settings.sample_hz * tick_ns < 1'000'000'000)
    return;
  round_up_next_weight(tick_ns);
  const itimerspec soon{{}, {0, kFirstSampleNs}};
  sys(SYS_timer_settime, thread.timer, 0, &soon, nullptr);
}

}  // namespace arcprof::runtime
