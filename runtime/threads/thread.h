// A thread's life. A thread gets a Thread record, with a tree of its own, at its first call. The
// record outlives it. Once there are many records, those of ended threads pass to new ones, so a
// program that starts threads without end does not fill the file.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// Called when a thread takes a record, to drop what an earlier thread has left in it. May be null.
inline void (*on_thread_attach)(Thread& thread) = nullptr;
// Called on a thread that is ending, after its other destructors. May be null.
inline void (*on_thread_detach)() = nullptr;

void prepare_threads();

// A record with a tree and nothing else. Null if the file is full.
Thread* make_thread(const GlobalLock& guard);

// Gives the calling thread a record, at the root of its tree. Null if the file is full.
Thread* attach_thread(const GlobalLock& guard);

// Sets the tid and starts the sampler. If the thread's first call was made by a child of vfork,
// that has to wait until the thread itself runs.
void identify_thread(const GlobalLock& guard, Thread& thread);

// The current node, or the root below a lost call.
Node& node_to_charge(const GlobalLock& guard, Thread& thread);

// Charges the calling thread's time so far, with any wait, to its current node.
void bring_up_to_date(const GlobalLock& guard, Thread& thread);

// The first of those that may be alive, linked by Thread::next.
Thread* first_thread(const GlobalLock& guard);

// In a forked child.
void forget_threads(const GlobalLock& guard);

}  // namespace arcprof::runtime
