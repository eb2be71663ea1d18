#include "runtime/sampler/sample_rate.h"

#include <algorithm>

#include "runtime/base/clock.h"
#include "runtime/base/settings.h"

namespace arcprof::runtime {
namespace {

constexpr std::uint64_t kFirstPeriodNs = 600'000;
constexpr std::uint64_t kLastPeriodNs = 4'000'000;
constexpr std::uint64_t kLongerPerSampleNs = 500;

std::uint64_t samples_taken = 0;  // a forked child goes on from its parent's

}  // namespace

std::uint64_t sample_period_ns(const GlobalLock& /*guard*/) {
  if (settings.sample_hz_given) return 1'000'000'000 / settings.sample_hz;
  return std::min(kFirstPeriodNs + samples_taken * kLongerPerSampleNs, kLastPeriodNs);
}

void count_sample(const GlobalLock& /*guard*/) { ++samples_taken; }

std::uint64_t random_period_near(std::uint64_t period_ns) {
  const auto spread = static_cast<std::uint32_t>(period_ns / 8);
  return period_ns - spread / 2 + random_below(spread);
}

}  // namespace arcprof::runtime
