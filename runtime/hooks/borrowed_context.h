// A thread that runs part of an OpenMP region, or a task, borrows the context that opened it:
//
//   opener:  context = swap_context(0), handed over with the work
//   worker:  own = swap_context(context), do the work, swap_context(own)
//
// The worker's tree gets a copy of the opener's path, joined by edges without calls.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// Makes the thread's own copy of the context current.
void borrow_context(Thread& thread, Handle context);

// See abi::Link.
Handle swap_context(Handle context);

}  // namespace arcprof::runtime
