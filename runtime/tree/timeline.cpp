#include "runtime/tree/timeline.h"

#include <algorithm>

#include "runtime/base/settings.h"
#include "runtime/storage/baseline.h"

namespace arcprof::runtime {
namespace {

using format::Event;

constexpr std::uint64_t kLargeTimelines = 256 << 20;
constexpr std::uint64_t kNames = 1 << 29;  // the top bit stays clear: no word may look like a key
constexpr std::uint64_t kMostTakenBack = 256;

std::uint32_t tag_of(Event::Type type, std::uint64_t name) {
  return static_cast<std::uint32_t>(name % kNames * Event::kTypes + type);
}

Event& event_at(Timeline& timeline, std::uint64_t number) {
  return reinterpret_cast<Event*>(tail_of(timeline))[number % timeline.capacity];
}

// The place is taken first, since a signal handler may add events at any point.
void add(Timeline& timeline, std::uint64_t now, std::uint32_t subject, std::uint32_t tag) {
  std::uint64_t number = read_once(timeline.count);
  while (!cpu::replace(timeline.count, number, number + 1)) number = read_once(timeline.count);
  for (std::uint64_t reached = 0; (reached = read_once(timeline.reached)) <= number;)
    cpu::replace(timeline.reached, reached, number + 1);
  __atomic_thread_fence(__ATOMIC_RELEASE);
  Event& event = event_at(timeline, number);
  event.subject = subject;
  event.tag = tag;
  __atomic_store_n(&event.tick, now, __ATOMIC_RELEASE);
}

// The event just before event `number`, if it is of that type and in this pause; else null.
const Event* paused_before(Timeline& timeline, std::uint64_t number,
                           Event::Type type = Event::kBegin) {
  if (number == 0 || timeline.reached - number >= timeline.capacity) return nullptr;
  const Event& event = event_at(timeline, number - 1);
  return event.type() == type && event.tick >= paused_since() ? &event : nullptr;
}

bool is_at_or_above(Ref wanted, const Node& node) {
  for (Ref next = ref_of(&node); next != 0; next = at<Node>(next).parent) {
    if (next == wanted) return true;
  }
  return false;
}

}  // namespace

void start_timeline(const GlobalLock& guard, Thread& thread) {
  if (settings.timeline_size == 0) return;
  if (thread.timeline == nullptr) {
    auto* timeline = static_cast<Timeline*>(
        allocate_extra(guard, Timeline::kKind, sizeof(Timeline) + settings.timeline_size));
    if (timeline == nullptr) return;
    timeline->thread = thread.self;
    timeline->capacity = static_cast<std::uint32_t>(settings.timeline_size / sizeof(Event));
    publish(guard);
    thread.timeline = timeline;
  }
  Timeline& timeline = *thread.timeline;
  while (is_paused() && (paused_before(timeline, timeline.count) != nullptr ||
                         paused_before(timeline, timeline.count, Event::kThread) != nullptr)) {
    --timeline.count;  // of a thread that has come and gone in the pause
  }
  add(timeline, thread.last_tick, static_cast<std::uint32_t>(sys(SYS_gettid)),
      tag_of(Event::kThread, 0));
}

bool are_timelines_large() { return header->end > budget_used() + kLargeTimelines; }

void note_begin(Timeline& timeline, const Edge& edge, std::uint64_t name, std::uint64_t now) {
  if (is_paused()) [[unlikely]] {
    const std::uint64_t deepest =
        std::min<std::uint64_t>(timeline.capacity / 8, kMostTakenBack / 2);
    const std::uint64_t count = read_once(timeline.count);
    if (count > deepest && paused_before(timeline, count - deepest) != nullptr) return;
  }
  add(timeline, now, ref_of(&edge), tag_of(Event::kBegin, name));
}

void note_end(Timeline& timeline, const Edge& edge, std::uint64_t name, std::uint64_t duration,
              std::uint64_t now) {
  if (is_paused()) [[unlikely]] {
    const std::uint64_t count = read_once(timeline.count);
    for (std::uint64_t number = count; count - number < kMostTakenBack; --number) {
      const Event* event = paused_before(timeline, number);
      if (event == nullptr) break;
      if (event->subject == ref_of(&edge) && event->tag == tag_of(Event::kBegin, name) &&
          cpu::replace(timeline.count, count, number - 1)) {
        return;
      }
    }
    if (now - duration >= paused_since()) return;  // a move has taken its beginning back
  }
  add(timeline, now, ref_of(&edge), tag_of(Event::kEnd, name));
}

void note_move(Timeline& timeline, const Node& node, std::uint64_t name, std::uint64_t now) {
  if (!is_paused()) {
    add(timeline, now, ref_of(&node), tag_of(Event::kMove, name));
    return;
  }
  for (;;) {
    const std::uint64_t count = read_once(timeline.count);
    const Event* event = paused_before(timeline, count);
    if (event == nullptr || is_at_or_above(at<Edge>(event->subject).callee, node)) return;
    cpu::replace(timeline.count, count, count - 1);
  }
}

}  // namespace arcprof::runtime
