// The parts of the profile that tell how long single calls took. docs/format.md explains them.
//
// Each thread has a hash table of counters. A counter's key names a function, and one of these:
//
//   a bucket of durations                    how many timed calls took that long
//   the same, estimated                      how many untimed calls a sample of them stands for
//   nothing more                             how many calls that sample has
//   an octave of durations, a node, a state  the ticks that some calls of that length spent there
//
// They all add up, so a reset or a merge treats them as it does any other counter. A table that
// fills up is followed by a larger one, and keeps its counts.
#pragma once

#include <bit>

#include "arcprof/internal/format.h"

namespace arcprof::format {

// Buckets are logarithmic, with 2^bits of them in each octave. Small values have one each.
constexpr std::uint32_t bucket_of(std::uint64_t value, int bits) {
  const int shift = static_cast<int>(std::bit_width(value >> bits >> 1));
  return static_cast<std::uint32_t>((std::uint64_t{1} << bits) * shift + (value >> shift));
}

constexpr std::uint64_t bucket_start(std::uint32_t bucket, int bits) {
  const std::uint32_t shift = bucket >> bits != 0 ? (bucket >> bits) - 1 : 0;
  return std::uint64_t{bucket - (shift << bits)} << shift;
}

constexpr std::uint64_t bucket_middle(std::uint32_t bucket, int bits) {
  const std::uint64_t start = bucket_start(bucket, bits);
  return start + (bucket_start(bucket + 1, bits) - start) / 2;
}

// The middle of a bucket is then within 3.1% of all its values.
inline constexpr int kBucketBits = 4;

enum class ThreadState : std::uint8_t { kRunning, kBlocked, kPreempted };
inline constexpr std::uint32_t kStatesInKey = 4;

struct DurationKey {
  // These stand where a node would.
  static constexpr Ref kTimed = 0;
  static constexpr Ref kEstimated = 1;
  static constexpr Ref kDrawn = 2;
  static constexpr int kNodeShift = 10;
  static constexpr int kFunctionShift = 36;
  static constexpr int kMarkBit = 62;  // keeps it apart from the key of every Slot
  static constexpr Ref kRefMask = (1 << 26) - 1;

  Ref function;
  Ref node;
  std::uint32_t bucket;  // with a real node: the duration's bit width * kStatesInKey + the state

  [[nodiscard]] constexpr std::uint64_t packed() const {
    return std::uint64_t{1} << kMarkBit | std::uint64_t{function} << kFunctionShift |
           std::uint64_t{node} << kNodeShift | bucket;
  }

  static constexpr DurationKey unpack(std::uint64_t key) {
    return {static_cast<Ref>(key >> kFunctionShift) & kRefMask,
            static_cast<Ref>(key >> kNodeShift) & kRefMask,
            static_cast<std::uint32_t>(key) & ((1U << kNodeShift) - 1)};
  }
};

struct DurationCounter {
  std::uint64_t key;  // 0 if it is free
  std::uint64_t value;
};

// Followed by counters, to the end of the record.
struct alignas(sizeof(DurationCounter)) DurationTable {
  static constexpr Kind kKind = Kind{50};
  static constexpr std::uint16_t kFull = 1;  // no larger one could be made, and calls are missing

  Record record;
  Ref thread;
  std::uint32_t shift;      // runtime only
  std::uint64_t free;       // runtime only
  std::uint64_t with_node;  // runtime only: how many of its keys have a real node

  [[nodiscard]] DurationCounter* begin() { return reinterpret_cast<DurationCounter*>(this + 1); }
  [[nodiscard]] DurationCounter* end() {
    const std::size_t count = (record.size - sizeof(DurationTable)) / sizeof(DurationCounter);
    return begin() + count;
  }
};

// Time that a thread spent in one node.
struct TimeInNode {
  std::uint64_t node;  // a Ref; none for many small parts together
  std::uint64_t ticks;
  std::uint64_t blocked_ticks;  // these two are parts of `ticks`
  std::uint64_t preempted_ticks;
};

// One of a function's slowest calls on one thread. A slower call may take over the record.
struct SlowCall {
  static constexpr Kind kKind = Kind{51};
  static constexpr std::uint16_t kLowerBound = 1;  // it was not timed, and this is a part of it
  static constexpr std::size_t kKept = 10;
  static constexpr std::size_t kParts = 8;

  Record record;
  Ref node;
  Ref caller;
  std::uint32_t tid;
  std::uint64_t end;    // a tick
  std::uint64_t ticks;  // 0 if the record holds no call
  TimeInNode parts[kParts];
};

// The functions whose calls are all to be timed. Followed by room for their names, which commas
// or newlines separate. `arcprof control time` appends to them, and then raises `length`.
struct TimedNames {
  static constexpr Kind kKind = Kind{52};
  static constexpr std::size_t kLongest = 128 << 10;  // as a variable of the environment can be

  Record record;
  std::uint32_t length;
};

}  // namespace arcprof::format
