// Gives each context of a work build its counters, and leads the inline code to them
// (arcprof/internal/work_format.h).
#pragma once

#include "arcprof/internal/work_format.h"
#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

// For a function whose entry hook has just run. Puts its cell in the thread's table, if it can.
void find_cell(Thread& thread, abi::WorkDescriptor& descriptor);

// For a forked child, whose open frames still count in the parent's file. Call once `thread` has
// its context. It is null if the child records nothing, and `forker` is its record in the parent.
void take_over_cells(const GlobalLock& guard, Thread* thread, format::Ref forker);

}  // namespace arcprof::runtime
