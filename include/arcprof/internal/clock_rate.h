// The rate of ticks, which the runtime and the tool both take from the header's clock pairs.
//
// The two clocks can part: during a suspend the monotonic clock stands still, while the processor's
// counter may run on or start again from 0. Such a step must not pass for a change of rate, which
// would scale every time. So the header keeps the counter's lead, and the monotonic clock plus that
// lead is a steady clock that keeps pace with the counter.
#pragma once

#include <cstdint>

#include "arcprof/internal/format.h"

namespace arcprof::format {

// The nanoseconds that the counter is ahead at `now`, from steps so far. It uses no floating point,
// for the runtime's sake.
inline std::int64_t clock_lead_ns(const Header& header, const ClockPair& now) {
  constexpr int kRateBits = 24;
  constexpr std::uint64_t kLeastStepNs = 5'000'000;
  constexpr std::uint64_t kSlew = 512;  // the monotonic clock is tuned by far less than 1 in this
  constexpr std::uint64_t kReadingErrorNs = 2'000;
  if ((header.flags & Header::kRefinedTimes) == 0) return 0;
  const int which = __atomic_load_n(&header.latest, __ATOMIC_ACQUIRE) & 1;
  const ClockPair& latest = header.latest_clock[which];
  const std::int64_t lead = header.clock_lead_ns[which];
  const std::uint64_t ticks = now.ticks - latest.ticks;
  if (static_cast<std::int64_t>(ticks) <= 0) return lead;

  std::uint64_t known_ticks = latest.ticks - header.start_clock.ticks;
  std::uint64_t known_ns =
      latest.monotonic_ns + static_cast<std::uint64_t>(lead) - header.start_clock.monotonic_ns;
  for (; known_ns >> (64 - kRateBits) != 0; known_ns >>= 1) known_ticks >>= 1;
  if (known_ticks == 0 || known_ns == 0) return lead;
  const auto counted_ns = static_cast<std::uint64_t>(
      static_cast<__uint128_t>(ticks) * ((known_ns << kRateBits) / known_ticks) >> kRateBits);
  const std::uint64_t doubt =
      kLeastStepNs + counted_ns / kSlew + counted_ns / known_ns * kReadingErrorNs;
  const std::uint64_t step = counted_ns - (now.monotonic_ns - latest.monotonic_ns);
  const bool stepped = step + doubt > 2 * doubt;  // either way
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(lead) + (stepped ? step : 0));
}

inline std::uint64_t steady_ns(const Header& header, const ClockPair& now) {
  return now.monotonic_ns + static_cast<std::uint64_t>(clock_lead_ns(header, now));
}

// Makes the rate as exact as the run so far allows.
inline void set_latest_clock(Header& header, const ClockPair& now) {
  const ClockPair& latest = header.latest_clock[header.latest & 1];
  const auto spare = static_cast<std::uint8_t>((header.latest & 1) ^ 1);
  header.clock_lead_ns[spare] = clock_lead_ns(header, now);
  header.latest_clock[spare] = now;
  const std::uint64_t known_ticks = latest.ticks - header.start_clock.ticks;
  const std::uint64_t gone_back = latest.ticks - now.ticks;
  if (static_cast<std::int64_t>(gone_back) > 0 && now.monotonic_ns > latest.monotonic_ns) {
    // The counter has started again. The stretch since the last pair is left out of the rate.
    header.start_clock.ticks = now.ticks - known_ticks;
    header.clock_lead_ns[spare] -=
        static_cast<std::int64_t>(now.monotonic_ns - latest.monotonic_ns);
  }
  __atomic_store_n(&header.latest, spare, __ATOMIC_RELEASE);
}

}  // namespace arcprof::format
