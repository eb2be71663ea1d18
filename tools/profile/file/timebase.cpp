#include "tools/profile/file/timebase.h"

#include <fmt/core.h>

#include <algorithm>

#include "arcprof/internal/clock_rate.h"
#include "tools/support/error.h"
#include "tools/support/limits.h"

namespace arcprof::profile {

Timebase::Timebase(const format::Header& header, const std::string& name)
    : start_(header.start_clock.ticks) {
  const format::ClockPair& latest = header.latest_clock[header.latest];
  calibrated_ns_ =
      static_cast<double>(format::steady_ns(header, latest) - header.start_clock.monotonic_ns);
  ns_per_tick_ =
      calibrated_ns_ / static_cast<double>(std::max<std::uint64_t>(latest.ticks - start_, 1));
  if (ns_per_tick_ < 0.01 || ns_per_tick_ > 10'000 || calibrated_ns_ > kLongestRunNs) {
    throw Error(fmt::format(
        "{} has a damaged header: its clock is impossible. Copy or record it again.", name));
  }
}

}  // namespace arcprof::profile
