#include "runtime/tree/timing.h"

#include <algorithm>

#include "runtime/tree/clock_costs.h"

namespace arcprof::runtime {

Thresholds thresholds;

namespace {

// Timing a call costs about 40 ns, and comparing clocks up to 700 ns: each stays near 1% or less.
constexpr std::uint64_t kShortCallNs = 8'000;
constexpr std::uint64_t kLongIntervalNs = 60'000;
constexpr std::uint64_t kBetweenComparisonsNs = 5'000'000;
constexpr std::uint64_t kCallsToProve = 24;
constexpr std::uint64_t kCallsToProveUnsampled = 256;
constexpr std::uint64_t kCounterRestartNs = 1'000'000'000;

// With this many bits of fraction, since a counter may tick only once in 40 ns.
constexpr int kRateBits = 20;
std::uint64_t ticks_per_ns = 1 << kRateBits;
std::uint64_t ns_per_tick = 1 << kRateBits;

std::uint64_t scale(std::uint64_t amount, std::uint64_t rate) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(amount) * rate >> kRateBits);
}

}  // namespace

std::uint64_t ticks_in(std::uint64_t ns) { return scale(ns, ticks_per_ns); }
std::uint64_t ns_in(std::uint64_t ticks) { return scale(ticks, ns_per_tick); }

void set_thresholds() {
  const format::ClockPair& start = header->start_clock;
  const format::ClockPair& latest = header->latest_clock[header->latest];
  const std::uint64_t ticks = std::max<std::uint64_t>(latest.ticks - start.ticks, 1);
  const std::uint64_t ns = std::max<std::uint64_t>(latest.monotonic_ns - start.monotonic_ns, 1);
  ticks_per_ns = (ticks << kRateBits) / ns;
  ns_per_tick = (ns << kRateBits) / ticks;
  thresholds = {ticks_in(kShortCallNs), ticks_in(kLongIntervalNs), ticks_in(kBetweenComparisonsNs)};
}

bool is_clock_pair_stale(std::uint64_t now) {
  const std::uint64_t latest = header->latest_clock[header->latest].ticks;
  const auto since = static_cast<std::int64_t>(now - latest);
  // Far below 0, the counter has started again.
  return since < -static_cast<std::int64_t>(ticks_in(kCounterRestartNs)) ||
         since > static_cast<std::int64_t>(latest - header->start_clock.ticks);
}

void store_clock_pair(const GlobalLock& /*guard*/) {
  if (is_clock_pair_stale(read_clock())) review_clock_costs();
  format::set_latest_clock(*header, read_clock_pair());
}

std::uint64_t calls_if_hot_and_short(const Edge& first) {
  const auto& callee = at<Node>(first.callee);
  std::uint64_t calls = 0;
  std::uint64_t ticks = 0;
  for (Ref edge = ref_of(&first); edge != 0; edge = at<Edge>(edge).next_site) {
    calls += at<Edge>(edge).calls;
    ticks += at<Edge>(edge).ticks;
  }
  // A further thread or a forked child may end before any sample comes, so at first it goes on.
  const auto& thread = at<Thread>(callee.thread);
  if (calls < kCallsToProveUnsampled && thread.may_sample && thread.first_sample &&
      (header->first_ref != 0 || thread.tid != header->lineage[0].pid)) {
    return 0;
  }
  // Other callers have proved a merged node short.
  if ((callee.record.flags & Node::kMerged) != 0 && callee.slots != 0) return calls;
  // An inner activation adds nothing to a total, and its duration says nothing of its cost. Calls
  // that never returned show only in the node's own time.
  const bool outermost = is_outermost(callee) && callee.parent == first.caller;
  if (outermost) {
    ticks = std::max(ticks, callee.ticks);
  } else {
    ticks = calls * (2 * callee.ticks / std::max<std::uint64_t>(callee.intervals, 1));
  }
  return calls * thresholds.short_call >= ticks + kCallsToProve * thresholds.short_call ? calls : 0;
}

}  // namespace arcprof::runtime
