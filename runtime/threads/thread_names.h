// Keeps the threads' names in the profile up to date. A thread reads its own name when it starts,
// now and then at a sample, and when it ends. That misses one that is named and then waits until
// the process ends. So names are also read just after the program has set one, and at the exit.
#pragma once

#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

// Call once, at the start.
void prepare_thread_names();

// The calling thread has named `named`, a pthread_t. 0 stands for the caller itself.
void note_thread_name(const GlobalLock& guard, Thread& caller, std::uint64_t named);

// For names that were set where no hook saw it.
void refresh_thread_names(const GlobalLock& guard);

}  // namespace arcprof::runtime
