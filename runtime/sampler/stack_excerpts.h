// Samples are summed by node, address and the way there, so they take space by variety and not by
// run time. The stack is never unwound here: the tool does that, from a bounded number of excerpts,
// or from full_stacks.h.
#pragma once

#include <ucontext.h>

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

void store_sample(const GlobalLock& guard, const Node& node, const ucontext_t& context,
                  std::uint64_t weight_ns);

// The calling thread's next sample stands for at least this much time.
void round_up_next_weight(std::uint64_t ns);

void forget_samples(const GlobalLock& guard);

}  // namespace arcprof::runtime
