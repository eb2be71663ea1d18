#include "runtime/tree/retiming.h"

#include <algorithm>
#include <utility>

#include "runtime/base/intern_table.h"
#include "runtime/base/text.h"
#include "runtime/tree/call_sampling.h"
#include "runtime/tree/timing.h"

namespace arcprof::runtime {
namespace {

using format::Probe;

constexpr std::uint32_t kMostEdgesWatched = 1024;
constexpr std::uint64_t kTimedCallNs = 100;
constexpr std::uint64_t kLeastWatchCalls = 2'000;
// Up to this sum, waits earn as much time for watching as they took. Later ones earn a part.
constexpr std::uint64_t kFirstWaitsNs = 100'000'000;
constexpr std::uint64_t kUnplacedWaitPart = 16;
constexpr std::uint64_t kPlacedWaitPart = 64;
constexpr std::uint64_t kLikeWaitRatio = 4;

constexpr std::uint32_t kProbesAtOnce = 3;
constexpr std::uint32_t kMostEntriesSearched = 64;
constexpr std::uint32_t kMostCallsSkipped = 128;
// The first of a probe's timed calls only warms the caches for the hooks.
constexpr std::uint32_t kCallsMeasured = 2;
constexpr std::uint32_t kCallsTimed = kCallsMeasured + 1;

template <typename Visit>
void for_each_untimed_edge(const Node& node, Visit visit) {
  if (node.child_table == 0) return;
  for (const ChildTable::Entry& entry : at<ChildTable>(node.child_table)) {
    if (entry.function != 0 && at<Edge>(entry.edge).slot != 0) visit(at<Edge>(entry.edge));
  }
}

Node& top_of_span(Node& node) {
  Node* top = &node;
  while (top->slots != 0 && top->parent != 0) top = &at<Node>(top->parent);
  return *top;
}

// Whether the clock is read at each call of the node, and at each of its own calls.
bool is_timed_all_round(const Node& node) {
  bool timed = true;
  for (std::uint32_t slot = node.slots; slot != 0 && timed; slot = slot_at(slot).link)
    timed = is_suspended(slot_at(slot));
  for_each_untimed_edge(node, [&](const Edge& edge) { timed &= is_suspended(slot_at(edge.slot)); });
  return timed;
}

// Breadth first, so that in a very large span the outer calls are timed.
void suspend_span(const GlobalLock& /*guard*/, const Node& top) {
  static Ref queue[kMostEdgesWatched];
  std::uint32_t end = 0;
  queue[end++] = ref_of(&top);
  for (std::uint32_t next = 0; next < end; ++next) {
    for_each_untimed_edge(at<Node>(queue[next]), [&](const Edge& edge) {
      if (end == kMostEdgesWatched) return;
      suspend_slots(edge);
      if (at<Node>(edge.callee).parent == edge.caller) queue[end++] = edge.callee;
    });
  }
}

void earn_credit(Thread::Watch& watch, std::uint64_t wait_ns, std::uint64_t part) {
  const std::uint64_t early_ns = std::min(wait_ns, format::excess(kFirstWaitsNs, watch.waits_ns));
  watch.waits_ns += wait_ns;
  watch.credit += (early_ns + (wait_ns - early_ns) / part) / kTimedCallNs;
}

// A watch that has run out without meeting a wait was too short, so the next is twice as long.
void note_unplaced_wait(const GlobalLock& guard, Thread::Watch& watch, const Node& top,
                        std::uint64_t wait_ns, std::uint64_t waits) {
  if (std::exchange(watch.span, ref_of(&top)) != ref_of(&top))
    watch.unplaced_ns = watch.unplaced_waits = 0;
  watch.unplaced_ns += wait_ns;
  watch.unplaced_waits += waits;
  earn_credit(watch, wait_ns, kUnplacedWaitPart);
  if (watch.credit < std::max(2 * watch.calls_granted, kLeastWatchCalls)) return;
  watch.calls_left += std::exchange(watch.credit, 0);
  watch.calls_granted = watch.calls_left;
  suspend_span(guard, top);
}

// The watch goes on for a few times the distance between waits, as far as the credit allows.
void extend_watch(Thread::Watch& watch, std::uint64_t wait_ns) {
  const std::uint64_t distance = format::excess(watch.calls_granted, watch.calls_left);
  earn_credit(watch, wait_ns, kPlacedWaitPart);
  const std::uint64_t all = watch.credit + watch.calls_left;
  watch.calls_left = std::min(all, std::max(4 * distance, watch.calls_left / 2 + kLeastWatchCalls));
  watch.calls_granted = watch.calls_left;
  watch.credit = all - watch.calls_left;
}

std::uint64_t longest_probed_call() { return 3 * thresholds.short_call; }

Ref& place_of_probe(Thread& thread, const Edge& first) {
  return thread.probes[mix(0, ref_of(&first)) % Thread::kProbes];
}

// The probe that is under way on that edge, or null.
Probe* running_probe(Thread& thread, const Edge& first) {
  const Ref probe = read_once(place_of_probe(thread, first));
  return probe != 0 && at<Probe>(probe).edge == ref_of(&first) ? &at<Probe>(probe) : nullptr;
}

// Null if the calls' durations would not add up to their callee's total, or the file is full.
Probe* start_probe(const GlobalLock& guard, Thread& thread, const Edge& first) {
  const auto& callee = at<Node>(first.callee);
  if (first.slot == 0 || callee.parent != first.caller || !is_outermost(callee)) return nullptr;
  if (Probe* running = running_probe(thread, first)) return running;
  const InternKey key{InternKind::kProbe, ref_of(&first), 0};
  const Ref known = find_interned(guard, key);
  Probe* probe = known != 0 ? &at<Probe>(known) : allocate<Probe>(guard);
  if (probe == nullptr) return nullptr;
  probe->edge = ref_of(&first);
  if (known == 0) intern(guard, key, ref_of(probe));
  publish(guard);
  probe->countdown = kCallsTimed + 1 + random_below(kMostCallsSkipped);
  probe->sampled_at = 0;
  place_of_probe(thread, first) = ref_of(probe);
  suspend_slots(first);
  return probe;
}

// If the edge's next call comes soon, the sample was in one of the short calls that probes know.
void follow_sample(const GlobalLock& guard, Thread& thread, const Node& top, const Node& sampled) {
  const Node* callee = &sampled;
  while (callee->parent != ref_of(&top)) callee = &at<Node>(callee->parent);
  const Ref first = find_edge(top, at<format::Function>(callee->function).number);
  if (Probe* probe = first != 0 ? start_probe(guard, thread, at<Edge>(first)) : nullptr) {
    probe->samples += 1;
    probe->sampled_at = read_clock();
  }
}

// The call before this one has added its duration to one of the edge's sites.
void measure_last_call(Probe& probe, const Edge& first) {
  std::uint64_t all = 0;
  for (Ref edge = ref_of(&first); edge != 0; edge = at<Edge>(edge).next_site)
    all += at<Edge>(edge).ticks;
  const std::uint64_t ticks = all - std::exchange(probe.ticks_before, all);
  if (probe.countdown >= kCallsMeasured || ticks > longest_probed_call()) return;
  probe.calls += 1;
  probe.ticks += ticks;
  probe.squared_ticks += ticks * ticks;
}

}  // namespace

std::uint64_t place_wait(const GlobalLock& guard, Thread& thread, Node& node, std::uint64_t wait_ns,
                         std::uint64_t waits) {
  Thread::Watch& watch = thread.watch;
  const Node& top = top_of_span(node);
  if (watch.calls_left == 0 || !is_timed_all_round(node)) {
    note_unplaced_wait(guard, watch, top, wait_ns, waits);
    return 0;
  }
  extend_watch(watch, wait_ns);
  const std::uint64_t if_like_ns =
      wait_ns / std::max<std::uint64_t>(waits, 1) * watch.unplaced_waits;
  if (watch.span != ref_of(&top) || watch.unplaced_ns > if_like_ns * kLikeWaitRatio ||
      watch.unplaced_ns < if_like_ns / kLikeWaitRatio) {
    return wait_ns;
  }
  watch.unplaced_waits = 0;
  return wait_ns + std::exchange(watch.unplaced_ns, 0);
}

void start_probes(const GlobalLock& guard, Thread& thread, Node& node, bool sampled) {
  const Node& top = top_of_span(node);
  if (top.child_table == 0) return;
  auto& children = at<ChildTable>(top.child_table);
  std::uint32_t place = random_below(children.capacity);
  std::uint32_t started = 0;
  for (std::uint32_t left = std::min(children.capacity, kMostEntriesSearched);
       left != 0 && started < kProbesAtOnce; --left, place = (place + 1) % children.capacity) {
    const ChildTable::Entry& entry = children.begin()[place];
    if (entry.function != 0 && start_probe(guard, thread, at<Edge>(entry.edge)) != nullptr)
      ++started;
  }
  if (sampled && &node != &top) follow_sample(guard, thread, top, node);
}

// Two wakes share a place far more often in a loop with a fixed rate than they do by chance.
void note_wake(Thread& thread) {
  constexpr std::uint32_t kPlaces = sizeof thread.wakes;
  constexpr std::uint32_t kWakesToJudge = 32;
  thread.wakes[monotonic_ns() % kernel_tick_ns * kPlaces / kernel_tick_ns] += 1;
  if (++thread.wakes_counted < kWakesToJudge) return;
  thread.wakes_counted = 0;
  std::uint32_t pairs = 0;
  for (std::uint8_t& count : thread.wakes) {
    const std::uint32_t wakes = std::exchange(count, 0);
    pairs += wakes * (wakes - 1);
  }
  if (2 * pairs * kPlaces > 5 * kWakesToJudge * (kWakesToJudge - 1)) thread.flags |= Thread::kPaced;
}

bool should_time_again(Thread& thread, Edge& first) {
  if (const std::uint64_t left = read_once(thread.watch.calls_left)) {
    thread.watch.calls_left = left - 1;
    return true;
  }
  if (spend_credit(first)) return true;
  if (Probe* probe = running_probe(thread, first)) {
    if (const std::uint64_t sampled_at = std::exchange(probe->sampled_at, 0))
      probe->short_samples += read_clock() - sampled_at <= longest_probed_call() ? 1 : 0;
    const std::uint32_t left = std::max(probe->countdown, 1U) - 1;
    probe->countdown = left;
    if (left > kCallsTimed) return false;
    measure_last_call(*probe, first);
    if (left != 0) return true;
    place_of_probe(thread, first) = 0;
  }
  if (const std::optional<bool> is_drawn = draw_call(thread, first)) return *is_drawn;
  resume_slot(first);
  return false;
}

}  // namespace arcprof::runtime
