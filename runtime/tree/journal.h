// Remembers where a thread has just been, so that a call can be explained once it has proved slow.
// The journal's entries follow each other without gaps, on a clock that stands still during the
// runtime's own work. The first interval that ends 8 us after the last entry makes the next one:
//
//   | main 9 us | parse 8 us | write's system site 3 ms, blocked 2.9 ms | parse 11 us | ...
//                 '------------------- a call of 3.02 ms that ends now -------------------'
//
// A full journal sums its entries by node, but never across the start of a call that is still open.
// So its size is fixed, and yet it reaches back to the start of any call.
#pragma once

#include <span>

#include "arcprof/internal/latency_format.h"
#include "runtime/tree/timing.h"

namespace arcprof::runtime {

using format::TimeInNode;

// The time of the thread's last clock reading, on the journal's clock, which Node::entered_at uses.
inline std::uint64_t program_clock(const Thread& thread) {
  for (;;) {  // again, if a sample has raised both meanwhile
    const std::uint64_t tick = read_once(thread.last_tick);
    const std::uint64_t overhead = read_once(thread.overhead_ticks);
    if (read_once(thread.last_tick) == tick) [[likely]]
      return tick - overhead;
  }
}

// For a thread that has just got its record.
void start_journal(const GlobalLock& guard, Thread& thread);

// Gives `node` the time since the last entry, of which it spent so much off the CPU.
void extend_journal(Thread& thread, const Node& node, std::uint64_t blocked_ns = 0,
                    std::uint64_t preempted_ns = 0);

inline void keep_journal(Thread& thread, const Node& node, const Interval& interval) {
  if (kRecordsLatency && interval.end >= thread.journal_due) [[unlikely]]
    extend_journal(thread, node);
}

// Until the next extend_journal(), for an interval that has ended before its node is known.
inline void hold_journal(Thread& thread) { thread.journal_due = ~std::uint64_t{0}; }

// Keeps a signal handler's hooks out of the journal. They go without it.
class JournalAccess {
 public:
  explicit JournalAccess(Thread& thread);
  ~JournalAccess();
  JournalAccess(const JournalAccess&) = delete;
  JournalAccess& operator=(const JournalAccess&) = delete;

  // The other members may be used only if this holds.
  explicit operator bool() const { return journal_ != nullptr; }

  // The last `ticks` by node, the largest part first. `node` gets the time since the last entry.
  // The result is valid until the next call.
  [[nodiscard]] std::span<const TimeInNode> sum_last(std::uint64_t ticks, const Node& node) const;

  // False if sums have lately read several times more entries than were made.
  [[nodiscard]] bool can_afford_sum() const;

  // For an untimed call that is open now, and has been for `ticks`. `call` tells it from the node's
  // other calls. Returns the time since it was first seen, or 0 if that is hardly more than before.
  [[nodiscard]] std::uint64_t raise_bound(const Node& node, std::uint64_t call,
                                          std::uint64_t ticks) const;

  void append(const Node& node, std::uint64_t blocked_ticks, std::uint64_t preempted_ticks) const;

 private:
  Thread& thread_;
  Journal* journal_ = nullptr;
};

}  // namespace arcprof::runtime
