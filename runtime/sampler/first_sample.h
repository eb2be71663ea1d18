#pragma once

#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

// A thread that ends within one period would never be sampled, however many like it there are. The
// first tick meets it by a chance that grows with its life, and so stands for a whole tick.
void sample_at_first_tick(const Thread& thread);

}  // namespace arcprof::runtime
