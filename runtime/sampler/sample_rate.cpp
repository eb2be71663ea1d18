#include "runtime/sampler/sample_rate.h"

#include <algorithm>

#include "runtime/base/clock.h"
#include "runtime/base/settings.h"

namespace arcprof::runtime {
namespace {

constexpr std::uint64_t kFirstPeriodNs = 600'000;
constexpr std::uint64_t kLastPeriodNs = 4'000'000;
constexpr std::uint64_t kLongerPerSampleNs = 500;

constexpr std::uint64_t kFewestThreadsForQuickStart = 12;
constexpr std::uint64_t kMostThreadsForQuickStart = 400;
constexpr std::uint64_t kQuickStartsAtFullRate = 64;

std::uint64_t samples_taken = 0;  // a forked child goes on from its parent's

}  // namespace

std::uint64_t sample_period_ns(const GlobalLock& /*guard*/) {
  if (settings.sample_hz_given) return 1'000'000'000 / settings.sample_hz;
  return std::min(kFirstPeriodNs + samples_taken * kLongerPerSampleNs, kLastPeriodNs);
}

void count_sample(const GlobalLock& /*guard*/) { ++samples_taken; }

bool draws_quick_start(std::uint64_t threads_started) {
  const std::uint64_t one_in = std::clamp(threads_started / kQuickStartsAtFullRate,
                                          kFewestThreadsForQuickStart, kMostThreadsForQuickStart);
  return random_below(static_cast<std::uint32_t>(one_in)) == 0;
}

std::uint64_t random_period_near(std::uint64_t period_ns) {
  const auto spread = static_cast<std::uint32_t>(period_ns / 8);
  return period_ns - spread / 2 + random_below(spread);
}

}  // namespace arcprof::runtime
