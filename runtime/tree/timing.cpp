#include "runtime/tree/timing.h"

#include <algorithm>
#include <utility>

namespace arcprof::runtime {

Thresholds thresholds;

namespace {

// Timing a call costs about 40 ns, and comparing clocks up to 700 ns: each stays near 1% or less.
constexpr std::uint64_t kShortCallNs = 8'000;
constexpr std::uint64_t kLongIntervalNs = 60'000;
constexpr std::uint64_t kBetweenComparisonsNs = 5'000'000;
constexpr std::uint64_t kCallsToProve = 24;
constexpr std::int64_t kClockJitterNs = 1'500;

// With this many bits of fraction, since a counter may tick only once in 40 ns.
constexpr int kRateBits = 20;
std::uint64_t ticks_per_ns = 1 << kRateBits;
std::uint64_t ns_per_tick = 1 << kRateBits;

std::uint64_t scale(std::uint64_t amount, std::uint64_t rate) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(amount) * rate >> kRateBits);
}

}  // namespace

std::uint64_t ticks_in(std::uint64_t ns) { return scale(ns, ticks_per_ns); }

void set_thresholds() {
  const format::ClockPair& start = header->start_clock;
  const format::ClockPair& latest = header->latest_clock[header->latest];
  const std::uint64_t ticks = std::max<std::uint64_t>(latest.ticks - start.ticks, 1);
  const std::uint64_t ns = std::max<std::uint64_t>(latest.monotonic_ns - start.monotonic_ns, 1);
  ticks_per_ns = (ticks << kRateBits) / ns;
  ns_per_tick = (ns << kRateBits) / ticks;
  thresholds = {ticks_in(kShortCallNs), ticks_in(kLongIntervalNs), ticks_in(kBetweenComparisonsNs)};
}

CpuTime compare_clocks(Thread& thread) {
  if (const std::uint32_t* switches = thread.switches) thread.switches_seen = read_once(*switches);
  const std::uint64_t before = read_once(thread.off_cpu_ns);
  // In this order a preemption between the readings is put off to the next comparison.
  const std::uint64_t now = monotonic_ns();
  const std::uint64_t used = thread_cpu_ns(thread.tid);
  const auto waited = static_cast<std::int64_t>(now - used - before);
  if (used == 0 || (waited > -kClockJitterNs && waited < kClockJitterNs)) return {used, 0};
  const bool claimed = cpu::replace(thread.off_cpu_ns, before, now - used);
  if (!claimed || waited < 0) return {used, 0};
  rusage usage;  // NOLINT(*-member-init): clearing it would call memset
  usage.ru_nvcsw = 0;
  sys(SYS_getrusage, RUSAGE_THREAD, &usage);
  return {used, static_cast<std::uint64_t>(waited),
          std::exchange(thread.times_yielded, usage.ru_nvcsw) != usage.ru_nvcsw};
}

void end_overhead(Thread& thread, Node* preempted) {
  std::uint64_t ticks = end_interval(thread).ticks;
  const std::uint64_t wait_ns =
      ticks > thresholds.long_interval ? compare_clocks(thread).wait_ns : 0;
  if (preempted != nullptr && wait_ns != 0) {
    const std::uint64_t waited = std::min(ticks_in(wait_ns), ticks);
    cpu::add(preempted->ticks, waited);
    cpu::add(preempted->wait_ns, wait_ns);
    ticks -= waited;
  }
  cpu::add(thread.overhead_ticks, ticks);
}

void charge_wait(Thread& thread, Node& node, const CpuTime& time) {
  std::uint64_t wait_ns = time.wait_ns;
  const std::uint64_t site_ticks = thread.unchecked_site_ticks;
  thread.unchecked_site_ticks = 0;
  if (time.blocked && site_ticks != 0 && !is_system_site(node)) {
    const std::uint64_t share = std::min(wait_ns, scale(site_ticks, ns_per_tick));
    cpu::add(at<Node>(thread.unchecked_site).wait_ns, share);
    wait_ns -= share;
  }
  cpu::add(node.wait_ns, wait_ns);
}

bool is_clock_pair_stale(std::uint64_t now) {
  const std::uint64_t start = header->start_clock.ticks;
  return now > start && (now - start) / 2 > header->latest_clock[header->latest].ticks - start;
}

void store_clock_pair(const GlobalLock& /*guard*/) {
  const auto spare = static_cast<std::uint8_t>(header->latest ^ 1);
  header->latest_clock[spare] = read_clock_pair();
  __atomic_store_n(&header->latest, spare, __ATOMIC_RELEASE);
}

std::uint64_t calls_if_hot_and_short(const Edge& first) {
  const auto& callee = at<Node>(first.callee);
  std::uint64_t calls = 0;
  std::uint64_t ticks = 0;
  for (Ref edge = ref_of(&first); edge != 0; edge = at<Edge>(edge).next_site) {
    calls += at<Edge>(edge).calls;
    ticks += at<Edge>(edge).ticks;
  }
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
