// The part of the profile that holds a thread's latest timed calls, for ARCPROF_TIMELINE. Each call
// writes one event when it begins and one when it ends. The events form a ring, so the newest
// overwrite the oldest:
//
//   | Timeline | 8 | 9 | 10 | 3 | 4 | 5 | 6 | 7 |     event numbers, for capacity 8 and count 11
//                           ^ the next event goes here
//
// An event's "name" is a number that tells its call from other calls along the same edge.
#pragma once

#include <cstdint>

#include "arcprof/internal/format.h"

namespace arcprof::format {

struct Event {
  enum Type : std::uint8_t {
    kBegin,   // of a call along the Edge `subject`
    kEnd,     // of the one that began with the same subject and name
    kMove,    // to the Node `subject`, past frames that have not returned; the name may be 0
    kThread,  // with the tid `subject` takes over the tree
  };
  static constexpr std::uint32_t kTypes = 4;

  std::uint64_t tick;
  std::uint32_t subject;
  std::uint32_t tag;  // name * kTypes + type

  [[nodiscard]] Type type() const { return static_cast<Type>(tag % kTypes); }
  [[nodiscard]] std::uint32_t name() const { return tag / kTypes; }
};

// Followed by a ring of events. Event number n lies at n % capacity, and those from
// reached - capacity up to count are there.
struct alignas(sizeof(Event)) Timeline {
  static constexpr Kind kKind = Kind::kTimeline;
  Record record;
  Ref thread;
  std::uint32_t capacity;
  std::uint64_t count;    // falls when a call that lay wholly in a pause is taken back
  std::uint64_t reached;  // the highest count so far
};

}  // namespace arcprof::format
