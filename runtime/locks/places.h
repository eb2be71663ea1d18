// Finds the LockPlace of a call to a lock's function, without unwinding. The current context and
// the return address are enough if a function with a context makes the call itself. But it may go
// through a wrapper or a library, or there may be no contexts. So a place keeps the stack of its
// first call for the tool to unwind, and later calls are checked against some *marks*: the words of
// that stack which point into code.
//
// A mark is a return address, or a stale one in a frame's unused room. At the first that differs:
//
// - If the word still points into code, it leads to another place, with its own marks from there
// on.
// - If not, it was stale, since all frames up to it are the same. The mark is dropped.
//
// Without a context, the depth of the stack is checked first. Addresses in keys and marks are
// stamped (memory_changes.h), so a library does not take over the places of one that was unloaded.
#pragma once

#include <bit>

#include "arcprof/internal/lock_format.h"
#include "runtime/sampler/full_stacks.h"
#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

// Null if there is no room.
format::LockPlace* find_place(Thread& thread, format::LockKind kind, const CallRegisters& call);

// A hash of the words at its marks. The place must have been found at this very stack pointer and
// in this memory_epoch, so that they can be read.
inline std::uint32_t hash_at_marks(const format::LockPlace& place, const CallRegisters& call) {
  const auto* words = reinterpret_cast<const std::uint64_t*>(call.stack_pointer);
  std::uint32_t hash = 0;
#pragma GCC unroll 1
  for (std::uint32_t mark = 0; mark < place.marks; ++mark)
    hash = std::rotl(hash, 13) + static_cast<std::uint32_t>(words[place.mark_words[mark]]);
  return hash;
}

// Call it for a place's first release.
void note_first_release(Thread& thread, format::LockPlace& place, const CallRegisters& call);

// In a forked child.
void forget_places(const GlobalLock& guard);

}  // namespace arcprof::runtime
