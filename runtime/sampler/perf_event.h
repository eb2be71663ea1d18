// A thread's perf event: a fine timer of its CPU time, which signals only while it is in user mode.
// One mapped page keeps the event alive without a descriptor.
#pragma once

#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

// Gives the calling thread an event, in place of any that it has. If that is refused, the thread
// keeps the old one unless Thread::switches is null afterwards.
bool open_perf_event(const GlobalLock& guard, Thread& thread, int signal, std::uint64_t period_ns);

// These act on any thread. The first keeps the page's address, which its thread may be about to
// read.
void stop_perf_event(Thread& thread);
void release_perf_event(Thread& thread);

}  // namespace arcprof::runtime
