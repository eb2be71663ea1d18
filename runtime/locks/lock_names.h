// Makes the records that name a lock, and those that count each of its uses.
#pragma once

#include "arcprof/internal/lock_format.h"
#include "runtime/locks/lock_table.h"
#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

// The Lock of the entry, which gets one if `place` is the first to take it. Without an entry, the
// place names it. None if there is no room.
format::Ref name_lock(LockEntry* entry, format::LockKind kind, format::LockPlace& place);

// Unless it is a variable, the next lock at this address is another one.
void forget_name(LockEntry& entry);

// Null if there is no room.
format::LockUse* find_use(const format::LockPlace& place, format::Ref lock, format::Ref waker = 0,
                          std::uint16_t flags = 0);

// In a forked child.
void forget_variables(const GlobalLock& guard);

}  // namespace arcprof::runtime
