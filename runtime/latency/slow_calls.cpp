#include "runtime/latency/slow_calls.h"

#include <algorithm>
#include <utility>

#include "runtime/base/append_only_map.h"
#include "runtime/latency/durations.h"
#include "runtime/storage/baseline.h"
#include "runtime/tree/waits.h"

namespace arcprof::runtime {
namespace {

using format::SlowCall;

// The records of one function on one thread. A forked child's threads have other Refs.
struct SlowCallList {
  std::uint64_t key;
  std::uint64_t window;       // Header::baseline, when the calls were last checked against it
  std::uint64_t least_ticks;  // a call must be longer to be kept
  std::uint64_t bounds_end;   // no lower bound ends later, on the journal's clock
  std::uint64_t starts[SlowCall::kKept];  // on that clock too
  std::uint64_t ticks[SlowCall::kKept];   // the records have them too, but lie far apart
  Ref calls[SlowCall::kKept];

  [[nodiscard]] std::uint64_t hash() const { return hash_of(key >> 32, key & ~Ref{0}); }
};

AppendOnlyMap<SlowCallList> slow_call_lists;

// Among its first `count` places.
std::size_t shortest_in(const SlowCallList& list, std::size_t count = SlowCall::kKept) {
  return std::min_element(list.ticks, list.ticks + count) - list.ticks;
}

// Null if there is no room.
SlowCallList* list_of(Thread& thread, Ref function) {
  const std::uint64_t key = std::uint64_t{thread.self} << 32 | function;
  SlowCallList* list = slow_call_lists.find(
      hash_of(thread.self, function), [key](const SlowCallList& each) { return each.key == key; });
  if (list != nullptr || thread.lacks_slow_calls) return list;
  {
    const GlobalLock guard;
    list = static_cast<SlowCallList*>(allocate_permanent(guard, sizeof(SlowCallList)));
    if (list != nullptr) list->key = key;
    if (list != nullptr && !slow_call_lists.insert(guard, list)) list = nullptr;
  }
  end_overhead(thread, nullptr);
  return list;
}

// Drops the calls from before a reset, and the lower bounds of the call that began at `start`.
void drop_outdated(SlowCallList& list, std::uint64_t start) {
  const std::uint64_t window = read_once(header->baseline);
  const bool is_new_window = std::exchange(list.window, window) != window;
  const std::uint64_t began = window_times().began;
  for (std::size_t place = 0; place < SlowCall::kKept && list.calls[place] != 0; ++place) {
    if (!is_new_window && list.starts[place] < start) continue;
    auto& call = at<SlowCall>(list.calls[place]);
    const bool is_part =
        (call.record.flags & SlowCall::kLowerBound) != 0 && list.starts[place] >= start;
    if (is_part || call.end < began) call.ticks = list.ticks[place] = 0;
  }
  list.least_ticks = list.ticks[shortest_in(list)];
}

// Null if there is no room.
SlowCall* record_at(Thread& thread, Ref& place) {
  if (place != 0) return &at<SlowCall>(place);
  if (thread.lacks_slow_calls) return nullptr;
  SlowCall* record = nullptr;
  {
    const GlobalLock guard;
    record = static_cast<SlowCall*>(allocate_for_latency(guard, SlowCall::kKind, sizeof(SlowCall)));
    thread.lacks_slow_calls = record == nullptr;
    if (record != nullptr) place = ref_of(record);
    publish(guard);
  }
  end_overhead(thread, nullptr);
  return record;
}

// The last part takes all that the others have no room for.
void store_parts(SlowCall& record, std::span<const TimeInNode> parts) {
  for (TimeInNode& part : record.parts) part.ticks = part.blocked_ticks = part.preempted_ticks = 0;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    TimeInNode& part = record.parts[std::min(index, SlowCall::kParts - 1)];
    part.node = index < SlowCall::kParts ? parts[index].node : 0;
    part.ticks += parts[index].ticks;
    part.blocked_ticks += parts[index].blocked_ticks;
    part.preempted_ticks += parts[index].preempted_ticks;
  }
}

}  // namespace

void offer_slow_call(const JournalAccess& journal, Thread& thread, const LongCall& call) {
  const std::uint64_t end = read_once(thread.last_tick);
  const std::uint64_t start = program_clock(thread) - call.ticks;
  SlowCallList* list = list_of(thread, call.node.function);
  if (list == nullptr) return;
  if (list->window != read_once(header->baseline) || list->bounds_end > start)
    drop_outdated(*list, start);
  if (call.ticks <= list->least_ticks) return;

  std::size_t place = shortest_in(*list);
  SlowCall* record = record_at(thread, list->calls[place]);
  if (record == nullptr) {  // the list stays as short as it is
    place = shortest_in(*list, place);
    if (list->calls[place] == 0 || call.ticks <= list->ticks[place]) return;
    record = &at<SlowCall>(list->calls[place]);
  }
  __atomic_store_n(&record->ticks, 0, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_RELEASE);
  record->record.flags = call.is_lower_bound ? SlowCall::kLowerBound : 0;
  record->node = ref_of(&call.node);
  record->caller = call.caller;
  record->tid = thread.tid;
  record->end = end;
  store_parts(*record, journal.sum_last(call.ticks, call.node));
  __atomic_store_n(&record->ticks, call.ticks, __ATOMIC_RELEASE);
  list->starts[place] = start;
  list->ticks[place] = call.ticks;
  if (call.is_lower_bound) list->bounds_end = start + call.ticks;
  list->least_ticks = list->ticks[shortest_in(*list)];
}

}  // namespace arcprof::runtime
