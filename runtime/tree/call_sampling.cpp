#include "runtime/tree/call_sampling.h"

#include <algorithm>
#include <utility>

#include "runtime/base/append_only_map.h"
#include "runtime/base/text.h"
#include "runtime/modules/timed_names.h"
#include "runtime/storage/baseline.h"
#include "runtime/tree/timing.h"

namespace arcprof::runtime {

struct SampledEdge {
  std::uint64_t edge;
  std::uint64_t represented;  // untimed calls that drawn ones have stood for
  std::uint64_t window;       // when the recording began, as of its last run

  [[nodiscard]] std::uint64_t hash() const { return hash_of(edge); }
};

namespace {

// A run is longer than the calls that it times, since a sample tends to fall in a slow call, and
// the next few may depend on that. It costs up to 8 us, so runs soon grow rarer, to 0.2% of the
// time.
constexpr std::uint64_t kLongestRun = 128;
constexpr std::uint64_t kCallsDrawn = 24;
constexpr std::uint64_t kFirstGapNs = 500'000;
constexpr std::uint64_t kLongerPerRunNs = 40'000;
constexpr std::uint64_t kLastGapNs = 4'000'000;
constexpr std::uint64_t kMostCredit = 1023;
constexpr std::uint32_t kMostFramesDrawnFrom = 64;
constexpr std::uint32_t kMostChildrenTried = 64;
constexpr int kMostSlotsSummed = 32;

AppendOnlyMap<SampledEdge> sampled_edges;

std::uint32_t draw_below(Thread& thread, std::uint64_t limit) {
  thread.run.random = mix(thread.run.random, 0x2545f4914f6cdd1d) + 1;
  return static_cast<std::uint32_t>((thread.run.random >> 32) * limit >> 32);
}

Edge* untimed_edge(const Node& caller, const Node& callee) {
  if (callee.slots == 0 || callee.function == 0) return nullptr;
  const Ref first = find_edge(caller, at<format::Function>(callee.function).number);
  return first != 0 && at<Edge>(first).slot != 0 ? &at<Edge>(first) : nullptr;
}

// A tiny function has few samples of its own, and is found through its caller.
Edge* draw_child(Thread& thread, const Node& node) {
  if (node.child_table == 0) return nullptr;
  auto& children = at<ChildTable>(node.child_table);
  Edge* chosen = nullptr;
  std::uint32_t found = 0;
  std::uint32_t place = draw_below(thread, children.capacity);
  for (std::uint32_t left = std::min(children.capacity, kMostChildrenTried); left != 0; --left) {
    const ChildTable::Entry& entry = children.begin()[place];
    if (entry.function != 0 && at<Edge>(entry.edge).slot != 0 && draw_below(thread, ++found) == 0)
      chosen = &at<Edge>(entry.edge);
    if (++place == children.capacity) place = 0;
  }
  return chosen;
}

Edge* draw_edge(Thread& thread, const Node& sampled) {
  const Node* chosen = nullptr;
  std::uint32_t found = 0;
  const Node* node = &sampled;
  for (std::uint32_t left = kMostFramesDrawnFrom; left != 0; --left) {
    if ((node->slots != 0 || node->row != 0) && draw_below(thread, ++found) == 0) chosen = node;
    if (node->parent == 0) break;
    node = &at<Node>(node->parent);
  }
  if (chosen == nullptr) return nullptr;
  return chosen->slots == 0 || (chosen->row != 0 && draw_below(thread, 2) == 0)
             ? draw_child(thread, *chosen)
             : untimed_edge(at<Node>(chosen->parent), *chosen);
}

}  // namespace

std::optional<std::uint64_t> untimed_calls_of(const Node& node, Ref first) {
  std::uint64_t calls = 0;
  int left = kMostSlotsSummed;
  for (std::uint32_t slot = node.slots; slot != 0; slot = slot_at(slot).link) {
    if (--left < 0) return std::nullopt;
    if (first == 0 || slot_at(slot).target == first) calls += slot_at(slot).calls;
  }
  return calls;
}

void start_run(const GlobalLock& guard, Thread& thread, const Node& node) {
  Thread::Run& run = thread.run;
  const std::uint64_t gap_ns = std::min(kFirstGapNs + run.count * kLongerPerRunNs, kLastGapNs);
  if (!kRecordsLatency || thread.last_tick - run.started_at < ticks_in(gap_ns)) return;
  run.random += thread.last_tick;
  const Edge* first = draw_edge(thread, node);
  if (first == nullptr) return;
  // A drawn call must not hold further calls of its edge, whose misses would lengthen it.
  const auto& callee = at<Node>(first->callee);
  if (callee.parent != first->caller || !is_outermost(callee)) return;
  const Ref ref = ref_of(first);
  SampledEdge* state =
      sampled_edges.find(hash_of(ref), [&](const SampledEdge& each) { return each.edge == ref; });
  if (state == nullptr) state = sampled_edges.add(guard, {ref, 0, 0});
  if (state == nullptr) return;
  const std::uint64_t all = untimed_calls_of(callee, ref).value_or(0);
  // Nothing tells how many of the calls since the last run came after a reset.
  if (const std::uint64_t began = window_times().began;
      std::exchange(state->window, began) != began)
    state->represented = std::max(state->represented, format::excess(all, kLongestRun));
  const std::uint64_t calls = format::excess(all, state->represented);
  if (calls == 0) return;

  // A call that was drawn earlier and is still open keeps its weight.
  run.count += 1;
  run.edge = ref;
  run.state = state;
  run.started_at = thread.last_tick;
  run.calls_left = static_cast<std::uint32_t>(std::min(calls, kLongestRun));
  run.draws_left = static_cast<std::uint32_t>(std::min(calls, kCallsDrawn));
  run.weight = calls / run.draws_left;
  run.is_warm = false;
  suspend_slots(*first);
}

bool spend_credit(Edge& first) {
  if (is_always_timed(at<Node>(first.callee))) return true;
  const std::uint16_t credit = read_once(first.record.flags);
  if (credit != 0) first.record.flags = credit - 1;
  return credit != 0;
}

std::optional<bool> draw_call(Thread& thread, const Edge& first) {
  Thread::Run& run = thread.run;
  if (run.edge != ref_of(&first) || run.draws_left == 0 || run.calls_left == 0) return std::nullopt;
  // The first call only warms the caches for the hooks, whose misses would lengthen a drawn one.
  if (!std::exchange(run.is_warm, true)) return true;
  if (draw_below(thread, run.calls_left--) >= run.draws_left) return false;
  run.draws_left -= 1;
  run.state->represented += run.weight;
  run.open_callee = first.callee;
  run.open_weight = run.weight;
  run.open_from = first.caller;
  return true;
}

std::uint64_t end_drawn_call(Thread& thread, const Edge& edge) {
  Thread::Run& run = thread.run;
  return run.open_callee == edge.callee && run.open_from == edge.caller
             ? std::exchange(run.open_weight, 0)
             : 0;
}

void grant_credit(const Node& caller, const Node& callee, std::uint64_t calls) {
  Edge* first = calls != 0 ? untimed_edge(caller, callee) : nullptr;
  if (first == nullptr) return;
  first->record.flags =
      static_cast<std::uint16_t>(std::min(first->record.flags + calls, kMostCredit));
  if (!is_suspended(slot_at(first->slot))) suspend_slots(*first);
}

void follow_timed_names() {
  if (!has_new_timed_names()) return;
  const GlobalLock guard;
  mark_timed_functions(guard);
  live_file().for_each<Edge>([](const Edge& edge) {
    if (edge.slot != 0 && is_always_timed(at<Node>(edge.callee))) suspend_slots(edge);
  });
}

}  // namespace arcprof::runtime
