#include "tools/profile/load/timeline_reader.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "tools/profile/model/kept_calls.h"
#include "tools/support/limits.h"

namespace arcprof::profile {

using format::Event;
using format::Kind;

TimelineReader::TimelineReader(const Snapshot& snapshot, const Timebase& time,
                               const RecordIndex& index, Profile& profile, const Mark& mark,
                               std::vector<TimedCall> slowest)
    : snapshot_(snapshot),
      time_(time),
      index_(index),
      profile_(profile),
      mark_(mark),
      slowest_(std::move(slowest)),
      timed_calls_(profile.threads.size() - mark.threads),
      always_timed_(profile.contexts.size() - mark.contexts, true) {
  std::ranges::sort(slowest_, {}, [&](const TimedCall& call) { return thread_of(call); });
  for (const Edge& edge : std::span(profile.edges).subspan(mark.edges)) {
    if (edge.timed) timed_calls_[profile.contexts[edge.callee].thread - mark.threads] += edge.calls;
    if (!edge.timed) always_timed_[edge.callee - mark.contexts] = false;
  }
}

std::uint64_t TimelineReader::ns_at(std::uint64_t tick) const {
  return static_cast<std::uint64_t>(std::llround(std::min(time_.since_start(tick), kLongestRunNs)));
}

// Up to when the thread is known to have lived.
std::uint64_t TimelineReader::last_tick(format::Ref thread) const {
  const auto* raw = snapshot_.bytes().find<format::Thread>(thread);
  if (raw == nullptr) return 0;
  const bool ended = (raw->flags & format::Thread::kEnded) != 0;
  return ended ? raw->last_tick : std::max(raw->last_tick, snapshot_.header().exit_tick);
}

// An event may be half written, or name a record that is newer than the copy.
void TimelineReader::feed(const Event& event, ThreadId thread, SliceBuilder& slices) const {
  if (event.type() == Event::kMove) {
    const auto context = index_.find<ContextId>(event.subject, Kind::kNode);
    if (context < kDropped && profile_.contexts[context].thread == thread)
      slices.move_to(context, event.name());
    return;
  }
  const Id id = index_.find(event.subject, Kind::kEdge);
  if (id >= kDropped) return;
  const Edge& edge = profile_.edges[id];
  const Context& callee = profile_.contexts[edge.callee];
  if (callee.thread != thread || callee.function == kNone) return;
  if (event.type() == Event::kBegin) slices.begin(edge, event.name());
  if (event.type() == Event::kEnd) slices.end(edge, event.name());
}

// A frame that is open at the end, and would have left an event had it begun since the first.
void TimelineReader::add_enclosing_frames(ThreadId thread, SliceBuilder& slices) const {
  const ContextId open = profile_.threads[thread].open;
  if (open == kNone) return;
  for (ContextId id = slices.outermost_caller(open); id != kNone;
       id = profile_.contexts[id].parent) {
    const Context& context = profile_.contexts[id];
    if (context.overflow) return;  // its parent is only its first caller
    if (context.function != kNone && always_timed_[id - mark_.contexts]) slices.enclose(id);
  }
}

// Returns how many of the timed calls began in the window.
std::uint64_t TimelineReader::cut_to_window(std::size_t first_call) {
  std::vector<TimedCall>& calls = profile_.timeline;
  const std::optional<Snapshot::Window>& window = snapshot_.window();
  if (!window)
    return std::ranges::count(std::span(calls).subspan(first_call), false, &TimedCall::lower_bound);
  const std::uint64_t from_ns = ns_at(window->times.began);
  const std::uint64_t to_ns = ns_at(window->paused ? window->times.changed : format::kNever);
  std::uint64_t begun = 0;
  std::size_t kept = first_call;
  for (TimedCall call : std::span(calls).subspan(first_call)) {
    if (from_ns >= to_ns || call.end_ns <= from_ns || call.start_ns >= to_ns) continue;
    begun += call.start_ns >= from_ns && !call.lower_bound ? 1 : 0;
    call.began_earlier |= call.start_ns < from_ns;
    call.unfinished |= call.end_ns > to_ns;
    call.start_ns = std::max(call.start_ns, from_ns);
    call.end_ns = std::min(call.end_ns, to_ns);
    calls[kept++] = call;
  }
  calls.resize(kept);
  return begun;
}

bool TimelineReader::read(const format::Timeline& raw, RawRecord& record) {
  const auto thread = index_.find<ThreadId>(raw.thread, Kind::kThread);
  std::string_view ring;
  if (thread >= kDropped || profile_.threads[thread].has_timeline || raw.capacity == 0 ||
      !record.content.take_bytes(raw.capacity * sizeof(Event), ring)) {
    return false;
  }
  profile_.threads[thread].has_timeline = true;
  const auto event_at = [&](std::uint64_t number) {
    Event event{};
    Cursor(ring.substr(number % raw.capacity * sizeof event)).take(event);
    return event;
  };
  const std::uint64_t reached = std::max(raw.reached, raw.count);
  const std::uint64_t first = reached - std::min<std::uint64_t>(reached, raw.capacity);
  const std::uint64_t first_tick = event_at(first).tick;
  const std::uint64_t end_tick = last_tick(raw.thread);
  const std::size_t first_call = profile_.timeline.size();

  // If the ring has lost the event that named the first thread, a later one means it was not this.
  std::uint32_t tid = profile_.threads[thread].tid;
  for (std::uint64_t number = first; number < raw.count && tid != 0; ++number) {
    if (event_at(number).type() == Event::kThread) tid = 0;
  }
  std::optional<SliceBuilder> slices(std::in_place, profile_, tid, ns_at(first_tick));
  for (std::uint64_t number = first; number < raw.count; ++number) {
    const Event event = event_at(number);
    if (event.tick < first_tick) continue;  // its place was taken, and never written
    if (event.type() == Event::kThread) {
      slices->finish(profile_.timeline);
      slices.emplace(profile_, event.subject, ns_at(event.tick));
    } else {
      slices->advance(ns_at(event.tick));
      feed(event, thread, *slices);
    }
  }
  if (first < raw.count) {
    slices->advance(ns_at(end_tick));
    add_enclosing_frames(thread, *slices);
    slices->finish(profile_.timeline);
  }
  add_kept_calls(profile_.timeline, first_call,
                 std::ranges::equal_range(slowest_, thread, {},
                                          [&](const TimedCall& call) { return thread_of(call); }),
                 first != 0 ? ns_at(first_tick) : 0);
  const std::uint64_t shown = cut_to_window(first_call);
  const std::uint64_t made = timed_calls_[thread - mark_.threads];
  if (first != 0 && made > shown) profile_.threads[thread].dropped_calls = made - shown;
  return true;
}

}  // namespace arcprof::profile
