// The lock profile of `arcprof record --locks`. docs/format.md explains it.
//
// A process has one Locking. The figures are in LockUses, of which there is one for each name of a
// lock and each place that takes it:
//
//   LockUse --lock--> Lock --object, address--> a global variable
//      |                '----first_taken------.
//      '------place, waker--------------------+--> LockPlace --node--> Node
//                                                      '--stack, release_stack--> Sample
//
// The tool compares a place's two stacks. The frame in which they part is the one that has held the
// lock, whichever functions it has called to take and release it.
#pragma once

#include "arcprof/internal/format.h"

namespace arcprof::format {

enum class LockKind : std::uint16_t { kMutex, kReadWrite, kCondition };

struct Locking {
  static constexpr Kind kKind = Kind{44};
  // Bits of `flags`.
  static constexpr std::uint32_t kStopped = 1;       // the runtime could not go on with it
  static constexpr std::uint32_t kLostHolds = 2;     // some releases were not seen
  static constexpr std::uint32_t kTooManyLocks = 4;  // the table of addresses was full
  static constexpr std::uint32_t kMissedCalls = 8;   // a signal handler got in the way

  Record record;
  std::uint32_t flags;
};

// A lock that is a global variable, or all the others that were first taken at one place.
struct Lock {
  static constexpr Kind kKind = Kind{45};

  Record record;  // its flags are a LockKind
  Ref object;     // none unless it is a variable
  Ref first_taken;
  std::uint64_t address;    // the object's own
  std::uint64_t instances;  // no baseline applies to it
};

// A call of a lock's function, by one thread and on one path.
struct LockPlace {
  static constexpr Kind kKind = Kind{46};
  static constexpr std::uint32_t kMostMarks = 12;

  Record record;
  Ref node;
  Ref object;                    // of the return address; may be none
  std::uint64_t return_address;  // the object's own
  Ref stack;                     // may be none
  Ref release_stack;             // of its first release; may be none, or a later record

  // The rest is runtime only: see runtime/locks/places.h.
  std::uint64_t key;
  Ref named_lock;
  std::uint32_t depth;
  std::uint8_t marks;
  bool was_released;
  bool is_direct;
  std::uint16_t mark_words[kMostMarks];
  std::uint32_t mark_values[kMostMarks];

  [[nodiscard]] std::uint64_t hash() const { return key; }
};

// For a condition variable, an acquisition is a wait, and there is one record for each waker.
struct LockUse {
  static constexpr Kind kKind = Kind{47};
  static constexpr std::uint16_t kTimedOut = 1;  // instead of a waker

  Record record;
  Ref place;
  Ref lock;
  std::uint64_t key;          // runtime only
  std::uint32_t short_holds;  // runtime only
  std::uint32_t countdown;    // runtime only
  std::uint64_t acquisitions;
  std::uint64_t held_ticks;
  std::uint64_t sampled_holds;  // that stand for others in held_ticks
  std::uint64_t contended;
  std::uint64_t waited_ticks;
  std::uint64_t blame_ticks;  // other threads add to this one too
  Ref waker;
  std::uint32_t owner;          // the tid that held the lock at `waiting_since`; 0 if unknown
  std::uint64_t waiting_since;  // the tick at which a wait began that is still open; or 0

  [[nodiscard]] std::uint64_t hash() const { return key; }
};

// The figures that a baseline applies to.
template <typename Sum>
void for_each_counter_of(LockUse& use, Sum& sum) {
  sum(use.acquisitions);
  sum(use.held_ticks);
  sum(use.sampled_holds);
  sum(use.contended);
  sum(use.waited_ticks);
  sum(use.blame_ticks);
}

static_assert(sizeof(LockPlace) == 2 * kUnit && sizeof(LockUse) <= 2 * kUnit);

}  // namespace arcprof::format
