// Gives short-lived threads and processes a fair chance of being sampled.
#pragma once

#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

// A thread that ends within one sampling period would never be sampled, however many like it there
// are. So its first sample is taken at the kernel's next tick. The chance that the thread lives to
// see that tick grows with its length, so that sample stands for a whole tick.
void sample_at_first_tick(const Thread& thread);

}  // namespace arcprof::runtime
