#include "tools/analysis/views/common_clock.h"

#include <algorithm>
#include <map>

namespace arcprof::analysis {
namespace {

// A wall clock is seldom set by more than this. A reboot or a time namespace moves it further from
// the monotonic one.
constexpr std::uint64_t kLargestStepNs = 30'000'000'000;

}  // namespace

std::vector<std::uint64_t> process_starts(const std::vector<profile::Process>& processes) {
  std::map<std::string_view, std::vector<std::uint64_t>> boots;  // wall times, by host
  std::vector<std::uint64_t> starts;
  for (const profile::Process& process : processes) {
    const std::uint64_t boot =
        static_cast<std::uint64_t>(process.start_unix_ns) - process.start_monotonic_ns;
    std::vector<std::uint64_t>& known = boots[process.host];
    auto same = std::ranges::find_if(known, [&](std::uint64_t other) {
      return std::min(boot - other, other - boot) < kLargestStepNs;
    });
    if (same == known.end()) same = known.insert(same, boot);
    starts.push_back(*same + process.start_monotonic_ns);
  }
  const std::uint64_t first = starts.empty() ? 0 : std::ranges::min(starts);
  for (std::uint64_t& start : starts) start -= first;
  return starts;
}

}  // namespace arcprof::analysis
