#include "runtime/tree/waits.h"

#include <algorithm>
#include <utility>

#include "runtime/tree/journal.h"
#include "runtime/tree/node_samples.h"
#include "runtime/tree/retiming.h"

namespace arcprof::runtime {
namespace {

using format::Sample;

constexpr std::int64_t kClockJitterNs = 1'500;
// A shorter one is left for a later comparison, so that interrupts do not fill the file.
constexpr std::uint64_t kLeastPreemptionNs = 20'000;
constexpr std::uint64_t kLeastBlockNs = 5'000;
constexpr std::uint64_t kUsualPreemptionNs = 1'000'000;  // until the thread has had its own

struct Switches {
  std::uint64_t yielded;
  std::uint64_t preempted;
};

Switches count_new_switches(Thread& thread) {
  rusage usage;  // NOLINT(*-member-init): clearing it would call memset
  usage.ru_nvcsw = usage.ru_nivcsw = 0;
  sys(SYS_getrusage, RUSAGE_THREAD, &usage);
  const auto since = [](long& before, long now) {
    return static_cast<std::uint64_t>(now - std::exchange(before, now));
  };
  return {since(thread.times_yielded, usage.ru_nvcsw),
          since(thread.times_preempted, usage.ru_nivcsw)};
}

// With no switch at all, a hypervisor has taken the CPU. With both kinds, which is rare since a
// preemption makes the next hook compare the clocks, they are taken to be of the usual length.
std::uint64_t preempted_part(Thread& thread, const Switches& switches, std::uint64_t wait_ns) {
  if (switches.yielded != 0) {
    return std::min(switches.preempted * thread.usual_preemption_ns,
                    format::excess(wait_ns, switches.yielded * kLeastBlockNs));
  }
  if (switches.preempted != 0)
    thread.usual_preemption_ns =
        (3 * thread.usual_preemption_ns + wait_ns / switches.preempted) / 4;
  return wait_ns;
}

// A delay between the two readings looks like a step of the clock, so a step is looked at twice.
format::ClockPair read_both_clocks(const Thread& thread) {
  const format::ClockPair now{read_clock(), monotonic_ns()};
  return format::clock_lead_ns(*header, now) == thread.clock_lead_ns ? now : read_clock_pair();
}

void add_to_part(const GlobalLock& guard, const Node& node, std::uint32_t part, std::uint64_t ns) {
  Sample* record = ns != 0 ? sample_without_address(guard, node, part) : nullptr;
  if (record == nullptr) return;
  record->weight_ns += ns;
  publish(guard);
}

// Returns the part of the blocked time that is left for `node`.
std::uint64_t add_waits(Thread& thread, Node& node, const CpuTime& time) {
  extend_journal(thread, node, time.blocked_ns, time.preempted_ns);
  std::uint64_t blocked_ns = time.blocked_ns;
  const std::uint64_t site_ticks = std::exchange(thread.unchecked_site_ticks, 0);
  if (site_ticks != 0 && !is_system_site(node)) {
    const std::uint64_t share = std::min(blocked_ns, ns_in(site_ticks));
    cpu::add(at<Node>(thread.unchecked_site).wait_ns, share);
    blocked_ns -= share;
  }
  cpu::add(node.wait_ns, blocked_ns + time.preempted_ns);
  cpu::add(thread.site_preempted_ns, time.preempted_ns);
  return blocked_ns;
}

}  // namespace

CpuTime compare_clocks(Thread& thread) {
  if (const std::uint32_t* switches = thread.switches) thread.switches_seen = read_once(*switches);
  const std::uint64_t before = read_once(thread.off_cpu_ns);
  // In this order a preemption between the readings is put off to the next comparison.
  const format::ClockPair now = read_both_clocks(thread);
  const std::uint64_t used = thread_cpu_ns(thread.tid);
  if (used == 0) return {0};
  const std::int64_t lead = format::clock_lead_ns(*header, now);
  const std::uint64_t off_cpu = now.monotonic_ns + static_cast<std::uint64_t>(lead) - used;
  const auto waited = static_cast<std::int64_t>(off_cpu - before);
  const std::int64_t suspended = lead - std::exchange(thread.clock_lead_ns, lead);
  if (waited > -kClockJitterNs && waited < kClockJitterNs) return {used};
  if (!cpu::replace(thread.off_cpu_ns, before, off_cpu) || waited < 0) return {used};

  const auto wait_ns = static_cast<std::uint64_t>(waited);
  const auto asleep_ns = static_cast<std::uint64_t>(std::clamp<std::int64_t>(suspended, 0, waited));
  const Switches switches = count_new_switches(thread);
  const std::uint64_t preempted_ns =
      asleep_ns + preempted_part(thread, switches, wait_ns - asleep_ns);
  if (preempted_ns >= kLeastPreemptionNs)
    return {used, wait_ns - preempted_ns, preempted_ns, switches.yielded};
  if (preempted_ns != wait_ns) return {used, wait_ns, 0, switches.yielded};
  cpu::add(thread.off_cpu_ns, -wait_ns);
  return {used};
}

std::uint64_t start_comparing_clocks(Thread& thread) {
  const format::ClockPair now = read_clock_pair();
  const std::uint64_t used = thread_cpu_ns(thread.tid);
  thread.clock_lead_ns = format::clock_lead_ns(*header, now);
  thread.off_cpu_ns = format::steady_ns(*header, now) - used;
  thread.unchecked_site_ticks = 0;
  thread.usual_preemption_ns = kUsualPreemptionNs;
  count_new_switches(thread);
  return used;
}

void end_overhead(Thread& thread, Node* current) {
  std::uint64_t ticks = end_interval(thread).ticks;
  const std::uint64_t preempted_ns =
      ticks > thresholds.long_interval ? compare_clocks(thread).preempted_ns : 0;
  if (current != nullptr && preempted_ns != 0) {
    const std::uint64_t waited = std::min(ticks_in(preempted_ns), ticks);
    cpu::add(current->ticks, waited);
    cpu::add(current->wait_ns, preempted_ns);
    cpu::add(thread.site_preempted_ns, preempted_ns);
    add_to_part(GlobalLock(), *current, Sample::kPreempted, preempted_ns);
    ticks -= waited;
  }
  cpu::add(thread.overhead_ticks, ticks);
  if (current != nullptr && preempted_ns != 0) extend_journal(thread, *current, 0, preempted_ns);
}

void charge_wait(const GlobalLock& guard, Thread& thread, Node& node, const CpuTime& time) {
  const std::uint64_t blocked_ns = add_waits(thread, node, time);
  add_to_part(guard, node, Sample::kPreempted, time.preempted_ns);
  if (blocked_ns == 0 || !is_in_span(node)) return;
  add_to_part(guard, node, Sample::kPlacedWait,
              place_wait(guard, thread, node, blocked_ns, time.times_blocked));
}

void charge_wait(Thread& thread, Node& node, const CpuTime& time) {
  if (time.preempted_ns != 0 || (time.blocked_ns != 0 && is_in_span(node))) {
    charge_wait(GlobalLock(), thread, node, time);
  } else {
    add_waits(thread, node, time);
  }
}

}  // namespace arcprof::runtime
