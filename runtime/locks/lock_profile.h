// Keeps the figures of `arcprof record --locks`, as the wrappers in locks.so report each call. The
// wrappers call libc themselves, so that its time stays the program's:
//
//   prepare --> try the lock --+-------------------------------------+--> take ... release
//                              '--> begin_wait --> block --> end_wait'
//
// A holder claims the waiting that falls within its hold, when it releases the lock (waiting.h).
// The time from there until a waiter is awake goes to the last holder that kept it waiting.
//
// Two readings of the clock would cost more than the lock itself. So a use whose holds have long
// been short times only a random few of them. Waits are always timed.
#pragma once

#include <cstdint>

#include "arcprof/internal/lock_format.h"
#include "runtime/locks/locker.h"
#include "runtime/sampler/full_stacks.h"

namespace arcprof::runtime {

struct ConditionWait {
  LockEntry* entry;  // null if the table is full
  format::LockPlace* place;
  format::Ref name;
  std::uint32_t first_signal;
  std::uint64_t since;
  LockHold of_mutex;  // has no use if that hold is unknown
};

enum class WaitEnding : std::uint8_t { kSuccess, kTimeout, kError };

// Call once, after keep_full_stacks(). Returns whether locks are recorded.
bool start_lock_profile();

// If it returns false, none of the next three may follow.
bool prepare_hold(Locker& locker, LockHold& hold, std::uint64_t address, format::LockKind kind,
                  const CallRegisters& call);
// `owner` is the tid that the lock names as its holder, or 0.
void begin_lock_wait(LockHold& hold, std::uint32_t owner);
void end_lock_wait(LockHold& hold, WaitEnding ending);
// With `may_nest`, the thread may hold the lock already.
void take_lock(Locker& locker, LockHold& hold, bool may_nest);
// Call it while the lock is still held.
LockRelease release_lock(Locker& locker, std::uint64_t address, const CallRegisters& call);
void answer_missed_waiter(const LockRelease& release);

// If the first returns false, the second must not follow. It need not, as after a cancellation.
bool begin_condition_wait(Locker& locker, ConditionWait& wait, std::uint64_t condition,
                          std::uint64_t mutex, const CallRegisters& call);
void end_condition_wait(Locker& locker, ConditionWait& wait, WaitEnding ending);
// Call it before the waiters can wake.
void note_signal(Locker& locker, std::uint64_t condition, bool is_broadcast,
                 const CallRegisters& call);

void note_destruction(std::uint64_t address, format::LockKind kind);

// In a forked child, once it has its profile or has failed to get one.
void restart_lock_profile(const GlobalLock& guard);

}  // namespace arcprof::runtime
