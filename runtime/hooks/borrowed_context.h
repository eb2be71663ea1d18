// A thread that runs part of an OpenMP region, or a task, borrows the context that opened it:
//
//   opener:  context = swap_context(0), handed over with the work
//   worker:  own = swap_context(context), do the work, swap_context(own)
//
// The worker's tree gets a copy of the opener's path, joined by edges without calls.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// See abi::Link. `stack_pointer` and `return_address` are those of the call from the program.
Handle swap_context(Handle context, std::uint64_t stack_pointer, std::uint64_t return_address);
Handle swap_context_hook(Handle context);

}  // namespace arcprof::runtime
