// A thread's hash table of counters for the arc hook (arcprof/internal/arc_format.h).
//
// The inline hook looks only at a key's first place. A counter that had to take a later one is
// found here, at a few times the cost. When that has happened often enough to pay for it, the
// thread starts a larger table, in which the hottest arcs come first and so get their own places.
//
// No counter ever moves, since a signal handler may have interrupted a hook that is about to add to
// it, and since a baseline knows it by its place.
#pragma once

#include "arcprof/internal/arc_format.h"
#include "runtime/storage/profile_file.h"
#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

// Needs no lock. Null if the calling thread's table has no such key.
inline format::ArcCounter* find_counter(std::uint64_t key) {
  format::ArcTable& table = *read_once(tls.arcs);
  for (std::uint64_t index = (key & table.mask) / 2;; index = (index + 1) & (table.mask / 2)) {
    format::ArcCounter& counter = table.counters()[index];
    const std::uint64_t found = read_once(counter.key);
    if (found == key) return &counter;
    if (found == 0) return nullptr;
  }
}

// Call when the inline hook has missed a counter that was there.
void note_miss(Thread& thread);

// Null if the file is full.
format::ArcCounter* add_counter(const GlobalLock& guard, Thread& thread, std::uint64_t key,
                                Ref arc);

// After a dlclose, a return address may belong to other code. Makes every thread look again.
void forget_return_addresses(const GlobalLock& guard);

// For a forked child.
void forget_arc_tables(const GlobalLock& guard);

}  // namespace arcprof::runtime
