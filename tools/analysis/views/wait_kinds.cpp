#include "tools/analysis/views/wait_kinds.h"

#include <algorithm>

namespace arcprof::analysis {
namespace {

struct WaitKindFacts {
  MetricId metric;
  std::string_view label;
  std::string_view meaning;
};

// In the order of WaitKind.
constexpr std::array<WaitKindFacts, kWaitKinds.size()> kWaitKindFacts{{
    {profile::kLockWaiting, "lock", "for a lock that another thread held"},
    {profile::kInputOutputWaiting, "I/O", "for a file, pipe or socket"},
    {profile::kSleeping, "sleep", "for time to pass"},
    {kNone, "other", "in a page fault, or in code that does not tell"},
    {profile::kPreempted, "preempted", "for a CPU that other work had"},
    {profile::kIdle, "idle", "for work, or for another thread or process"},
}};

const WaitKindFacts& facts_of(WaitKind kind) {
  return kWaitKindFacts[static_cast<std::size_t>(kind)];
}

// Subtraction leaves a little rounding error.
double whole_ns_or_zero(double ns) { return ns >= 1 ? ns : 0; }

}  // namespace

double waiting_of(const Values& values, WaitKind kind) {
  if (kind != WaitKind::kOther) return values[facts_of(kind).metric];
  double rest_ns = values[kWaiting];
  for (const WaitKindFacts& each : kWaitKindFacts) {
    if (each.metric != kNone) rest_ns -= values[each.metric];
  }
  return whole_ns_or_zero(rest_ns);
}

double waiting_without_idle(const Values& values) {
  return whole_ns_or_zero(values[kWaiting] - values[profile::kIdle]);
}

double stalled_time(const Values& values) {
  return whole_ns_or_zero(waiting_without_idle(values) - values[profile::kPreempted]);
}

WaitKind main_wait_kind(const Values& values) {
  return std::ranges::max(kWaitKinds, {}, [&](WaitKind kind) { return waiting_of(values, kind); });
}

std::string_view label_of(WaitKind kind) { return facts_of(kind).label; }

std::string_view meaning_of(WaitKind kind) { return facts_of(kind).meaning; }

}  // namespace arcprof::analysis
