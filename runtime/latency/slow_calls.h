// Keeps each function's slowest calls on each thread, with what the journal knows of them.
#pragma once

#include "runtime/tree/journal.h"

namespace arcprof::runtime {

// A call that lasts up to the thread's last clock reading.
struct LongCall {
  const Node& node;
  Ref caller;
  std::uint64_t ticks;
  bool is_lower_bound;  // it is still open, and may have begun earlier
};

// Keeps the call if it is among the slowest. It replaces the lower bounds that it holds.
void offer_slow_call(const JournalAccess& journal, Thread& thread, const LongCall& call);

}  // namespace arcprof::runtime
