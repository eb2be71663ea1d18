// What the hooks tell of single calls. A timed call goes into its function's histogram, and a long
// one may be kept as one of the slowest.
//
// An untimed call has no duration. But it has lasted at least as long as a "stall" inside it, which
// is a long timed callee or a blocking call, and as long as two samples in it lie apart. That gives
// a lower bound, so that one slow call in a million is not lost.
//
// The thread must just have read the clock, and must not hold the lock.
#pragma once

#include "runtime/latency/durations.h"
#include "runtime/tree/timing.h"

namespace arcprof::runtime {

void note_unusual_call(Thread& thread, const Edge& edge, std::uint64_t ticks);

// For a timed call that has returned. x86_64/entry_points.S has a copy of the usual case.
inline void note_call(Thread& thread, const Edge& edge, std::uint64_t ticks) {
  if (!kRecordsLatency) return;
  const auto& callee = at<Node>(edge.callee);
  if (ticks >= thresholds.short_call || callee.slots != 0)
    return note_unusual_call(thread, edge, ticks);
  add_to_counter(
      thread,
      {callee.function, format::DurationKey::kTimed, format::bucket_of(ticks, format::kBucketBits)},
      1);
}

// The thread has spent the last `ticks` in one callee of `caller`.
void note_stall(Thread& thread, const Node& caller, std::uint64_t ticks);

void note_sample(Thread& thread, const Node& sampled);

}  // namespace arcprof::runtime
