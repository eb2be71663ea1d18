// A snapshot is a private copy of a profile, taken while the program's threads go on changing it.
// It is made in three steps:
//
//   live file --copy_records()--> copy --end_copy()--> --settle_threads()--> figures that add up
//               each counter whole       as if the        open frames get their
//                                        process exited   time so far
//
// The runtime and the tool share this code. So it calls no library, which the runtime could not,
// and it checks every offset, since the tool may be given a damaged file.
#pragma once

#include <cstdint>

#include "arcprof/internal/clock_rate.h"
#include "arcprof/internal/format.h"
#include "arcprof/internal/timeline.h"

namespace arcprof::format {

template <typename T>
T read_shared(const T& value) {
  return __atomic_load_n(&value, __ATOMIC_ACQUIRE);
}

// a - b, but never less than 0.
inline std::uint64_t excess(std::uint64_t a, std::uint64_t b) { return a > b ? a - b : 0; }

// Word by word, so that no counter is torn.
inline void copy_words(void* to, const void* from, std::uint64_t bytes) {
  auto* out = static_cast<std::uint64_t*>(to);
  const auto* in = static_cast<const std::uint64_t*>(from);
  for (std::uint64_t word = 0; word < bytes / 8; ++word)
    out[word] = __atomic_load_n(in + word, __ATOMIC_RELAXED);
}

// A view of a profile in memory, which checks each record before it hands it out. The memory holds
// at least a header.
struct FileView {
  char* start;
  std::uint64_t size;

  [[nodiscard]] Header& header() const { return *reinterpret_cast<Header*>(start); }

  [[nodiscard]] std::uint64_t offset_of(const void* part) const {
    return static_cast<std::uint64_t>(static_cast<const char*>(part) - start);
  }

  // Given a part of `other`, a copy of the same profile, returns that part of this one.
  template <typename T>
  [[nodiscard]] T& twin_of(const T& part, const FileView& other) const {
    return *reinterpret_cast<T*>(start + other.offset_of(&part));
  }

  // Null unless such a record lies there, whole.
  template <typename T>
  [[nodiscard]] T* at(std::uint64_t offset) const {
    if (offset % kUnit != 0 || offset < kShortestHeader || offset > size ||
        size - offset < sizeof(T)) {
      return nullptr;
    }
    auto* found = reinterpret_cast<T*>(start + offset);
    const std::uint32_t length = found->record.size;
    const bool whole = length >= sizeof(T) && length <= size - offset;
    return whole && found->record.kind == T::kKind ? found : nullptr;
  }

  template <typename T>
  [[nodiscard]] T* find(Ref ref) const {
    return at<T>(std::uint64_t{Ref{ref - header().first_ref}} * kUnit);
  }

  // Calls visit(kind, offset, size) for each record.
  template <typename Visit>
  void for_each_record(std::uint64_t end, Visit visit) const {
    if (end > size) end = size;
    for (std::uint64_t offset = header().size; offset % kUnit == 0 && offset + kUnit <= end;) {
      const auto& record = *reinterpret_cast<const Record*>(start + offset);
      const std::uint32_t length = record.size;
      if (length == 0 || length % kUnit != 0 || length > end - offset) return;
      if (end - offset > kReadAhead) __builtin_prefetch(start + offset + kReadAhead);
      visit(record.kind, offset, length);
      offset += length;
    }
  }

  template <typename T, typename Visit>
  void for_each(Visit visit) const {
    for_each_record(header().end, [&](Kind kind, std::uint64_t offset, std::uint32_t /*size*/) {
      if (T* record = kind == T::kKind ? at<T>(offset) : nullptr) visit(*record);
    });
  }
};

// Null if the thread's innermost frame has no node of its own in this file.
inline Node* open_node(const FileView& bytes, const Thread& thread) {
  const Header& header = bytes.header();
  const std::uint64_t offset = thread.current - header.base_address - header.first_ref * kUnit;
  if (offset % sizeof(Slot) != 0 || offset > bytes.size - sizeof(Slot)) return nullptr;
  const auto& head = *reinterpret_cast<const Slot*>(bytes.start + offset);
  Node* node = head.key == Slot::kRowHead ? bytes.find<Node>(head.target) : bytes.at<Node>(offset);
  return node != nullptr && bytes.find<Thread>(node->thread) == &thread ? node : nullptr;
}

// How much of a record a reader may need.
inline std::uint64_t size_in_use(const FileView& bytes, Kind kind, std::uint64_t offset,
                                 std::uint32_t size) {
  if (kind == Kind::kPrivate || kind == Kind::kBaseline) return sizeof(Record);
  const Timeline* timeline = bytes.at<Timeline>(offset);
  if (timeline == nullptr) return size;
  // A thread may add a few events before its count is copied.
  constexpr std::uint64_t kSpareEvents = 4096;
  const std::uint64_t events = read_shared(timeline->reached) + kSpareEvents;
  return events < (size - sizeof(Timeline)) / sizeof(Event)
             ? sizeof(Timeline) + events * sizeof(Event)
             : size;
}

// Copies the records up to `copy.size` into zeroed memory, less what no reader needs.
inline void copy_records(const FileView& live, const FileView& copy, bool with_timelines) {
  copy_words(copy.start, live.start,
             read_shared(live.header().size) < sizeof(Header) ? kShortestHeader : sizeof(Header));
  copy.header().end = copy.size;
  live.for_each_record(copy.size, [&](Kind kind, std::uint64_t offset, std::uint32_t size) {
    const bool wanted = kind != Kind::kTimeline || with_timelines;
    copy_words(copy.start + offset, live.start + offset,
               wanted ? size_in_use(live, kind, offset, size) : sizeof(Record));
    if (auto* timeline = wanted ? copy.at<Timeline>(offset) : nullptr) {
      // Its thread has overwritten the oldest events meanwhile.
      __atomic_thread_fence(__ATOMIC_ACQUIRE);
      timeline->reached = read_shared(live.twin_of(*timeline, copy).reached);
    }
  });
}

// Says that a thread is gone, instead of how long it has waited.
inline constexpr std::uint64_t kThreadGone = ~std::uint64_t{0};

// Ends a fresh copy at `now`, as an exit would. unclaimed_wait_ns(thread) is its time off the CPU
// that no node has yet.
template <typename UnclaimedWait>
void end_copy(const FileView& live, const FileView& copy, const ClockPair& now,
              UnclaimedWait unclaimed_wait_ns) {
  Header& header = copy.header();
  set_latest_clock(header, now);
  header.exit_tick = now.ticks;
  header.ending = Ending::kSnapshot;
  copy.for_each<Thread>([&](Thread& thread) {
    if ((thread.flags & Thread::kEnded) != 0) return;
    thread.exit_wait_ns = unclaimed_wait_ns(thread);
    if (thread.exit_wait_ns == kThreadGone) thread.flags |= Thread::kEnded;
    if (read_shared(live.twin_of(thread, copy).last_tick) == thread.last_tick) return;
    // It has ended an interval, perhaps a long one, which the copy may or may not hold.
    thread.last_tick = now.ticks;
    if (Node* node = open_node(copy, thread)) {
      node->ticks = read_shared(live.twin_of(*node, copy).ticks);
      node->wait_ns = read_shared(live.twin_of(*node, copy).wait_ns);
    }
  });
}

// Charges each thread's time since its last clock reading, and makes `current` a node's address.
// Only an exit or a snapshot tells whether the thread was running or waiting.
inline void settle_threads(const FileView& copy) {
  const Header& header = copy.header();
  const bool known = header.ending == Ending::kExit || header.ending == Ending::kSnapshot;
  copy.for_each<Thread>([&](Thread& thread) {
    Node* node = (thread.flags & Thread::kEnded) == 0 ? open_node(copy, thread) : nullptr;
    thread.current = 0;
    if (node == nullptr) return;
    thread.current = header.base_address + header.first_ref * kUnit + copy.offset_of(node);
    if (!known || header.exit_tick <= thread.last_tick) return;
    node->ticks += header.exit_tick - thread.last_tick;
    node->wait_ns += thread.exit_wait_ns;
  });
}

}  // namespace arcprof::format
