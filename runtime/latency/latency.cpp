#include "runtime/latency/latency.h"

#include <bit>

#include "runtime/latency/slow_calls.h"
#include "runtime/modules/timed_names.h"
#include "runtime/storage/baseline.h"
#include "runtime/tree/call_sampling.h"

namespace arcprof::runtime {
namespace {

using format::DurationKey;
using format::ThreadState;

constexpr int kMostCallersBounded = 64;
// A long call earns its edge two more timed calls, which keeps a function timed while most of its
// calls are slow, and one more for each so many long intervals that it has lasted. A stall earns
// less, since it does so for all its untimed callers.
constexpr std::uint64_t kIntervalsPerCredit = 2;
constexpr std::uint64_t kStallIntervalsPerCredit = 8;
constexpr std::uint64_t kSmallestPart = 50;  // of a call, that is worth a counter of its own
// Explaining every long call would cost too much. Those far over the mean are explained, and a few
// of the others, to compare them with.
constexpr std::uint64_t kTimesTheMean = 2;
constexpr std::uint64_t kOneUsualCallIn = 17;

// One that began before the last start or reset is not among the window's calls.
bool began_in_window(const Thread& thread, std::uint64_t ticks) {
  return read_once(header->baseline) == 0 ||
         read_once(thread.last_tick) - ticks >= window_times().changed;
}

// Under recursion, the slowest calls would otherwise all be parts of one.
bool is_outermost_call(const Edge& edge) {
  const auto& callee = at<Node>(edge.callee);
  if ((callee.record.flags & Node::kOverflow) != 0) return edge.caller != edge.callee;
  return callee.parent == edge.caller && is_outermost(callee);
}

bool is_worth_explaining(const Edge& edge, std::uint64_t ticks) {
  return static_cast<__uint128_t>(ticks) * edge.calls > kTimesTheMean * edge.ticks ||
         edge.calls % kOneUsualCallIn == 0;
}

void explain(const JournalAccess& journal, Thread& thread, const Node& callee,
             std::uint64_t ticks) {
  const auto octave = static_cast<std::uint32_t>(std::bit_width(ticks));
  const bool is_named = is_always_timed(callee);
  if (!is_named && (ticks <= thresholds.long_interval || !journal.can_afford_sum())) return;
  for (const TimeInNode& part : journal.sum_last(ticks, callee)) {
    const bool has_place = part.node != 0 && (is_named || part.ticks >= ticks / kSmallestPart);
    const auto add = [&](ThreadState state, std::uint64_t amount) {
      DurationKey key{callee.function, static_cast<Ref>(part.node),
                      octave * format::kStatesInKey + static_cast<std::uint32_t>(state)};
      if (amount == 0 || (has_place && !is_named && add_to_limited_counter(thread, key, amount)))
        return;
      if (!has_place || !is_named) key.node = thread.root;  // which stands for no known place
      add_to_counter(thread, key, amount);
    };
    add(ThreadState::kRunning, part.ticks - part.blocked_ticks - part.preempted_ticks);
    add(ThreadState::kBlocked, part.blocked_ticks);
    add(ThreadState::kPreempted, part.preempted_ticks);
  }
}

void bound_untimed_call(const JournalAccess& journal, Thread& thread, const Node& node,
                        std::uint64_t stall_ticks) {
  const std::optional<std::uint64_t> calls =
      is_outermost(node) ? untimed_calls_of(node) : std::nullopt;
  const std::uint64_t ticks =
      calls ? journal.raise_bound(node, *calls + node.entered_at, stall_ticks) : stall_ticks;
  if (ticks <= thresholds.long_interval) return;
  if (!is_paused() && began_in_window(thread, ticks))
    offer_slow_call(journal, thread, {node, node.parent, ticks, /*is_lower_bound=*/true});
  grant_credit(at<Node>(node.parent), node,
               1 + stall_ticks / (kStallIntervalsPerCredit * thresholds.long_interval));
}

// Gives lower bounds to the untimed calls from `innermost` outwards. Past a timed one, its return
// will be a stall of its own.
void bound_untimed_calls(const JournalAccess& journal, Thread& thread, const Node& innermost,
                         std::uint64_t stall_ticks) {
  const Node* node = &innermost;
  for (int left = kMostCallersBounded; left != 0 && node->parent != 0; --left) {
    if (node->slots == 0 && stall_ticks != 0) return;
    if (node->slots != 0 && (node->record.flags & Node::kRecursive) == 0)
      bound_untimed_call(journal, thread, *node, stall_ticks);
    if ((node->record.flags & Node::kOverflow) != 0) return;  // its parent may not be its caller
    node = &at<Node>(node->parent);
  }
}

}  // namespace

void note_unusual_call(Thread& thread, const Edge& edge, std::uint64_t ticks) {
  const auto& callee = at<Node>(edge.callee);
  const bool is_long = ticks >= thresholds.short_call;
  if (is_long && !began_in_window(thread, ticks)) return;
  const std::uint32_t bucket = format::bucket_of(ticks, format::kBucketBits);
  add_to_counter(thread, {callee.function, DurationKey::kTimed, bucket}, 1);
  if (const std::uint64_t weight = callee.slots != 0 ? end_drawn_call(thread, edge) : 0) {
    add_to_counter(thread, {callee.function, DurationKey::kEstimated, bucket}, weight);
    add_to_counter(thread, {callee.function, DurationKey::kDrawn, 0}, 1);
  }
  if (!is_long || !is_outermost_call(edge)) return;
  if (callee.slots != 0)
    grant_credit(at<Node>(edge.caller), callee,
                 2 + ticks / (kIntervalsPerCredit * thresholds.long_interval));

  const JournalAccess journal(thread);
  if (!journal || is_paused()) return;
  offer_slow_call(journal, thread, {callee, edge.caller, ticks, /*is_lower_bound=*/false});
  if (is_worth_explaining(edge, ticks)) explain(journal, thread, callee, ticks);
  if (ticks > thresholds.long_interval)
    bound_untimed_calls(journal, thread, at<Node>(edge.caller), ticks);
}

void note_stall(Thread& thread, const Node& caller, std::uint64_t ticks) {
  if (ticks <= thresholds.long_interval || caller.slots == 0) return;
  if (const JournalAccess journal{thread}) bound_untimed_calls(journal, thread, caller, ticks);
}

void note_sample(Thread& thread, const Node& sampled) {
  if (const JournalAccess journal{thread}) bound_untimed_calls(journal, thread, sampled, 0);
}

// For the exit hook's assembly, if the call is unusual or its counter is new.
extern "C" void arcprof_note_call(const Edge& edge, std::uint64_t ticks) {
  note_call(*tls.thread, edge, ticks);
}

}  // namespace arcprof::runtime
