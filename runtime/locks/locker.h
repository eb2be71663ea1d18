// The locks that a thread holds. locks.so keeps this state, since the runtime must do with little
// thread-local storage. It also handles the commonest case inline: a thread takes one free lock and
// releases it, and that hold is not timed.
#pragma once

#include <cstdint>

#include "runtime/base/system.h"
#include "runtime/locks/lock_table.h"

namespace arcprof::runtime {

// One acquisition, from before its attempt until its release.
struct LockHold {
  LockEntry* entry;  // null if the table is full
  format::LockUse* use;
  Waiting::State seen;   // before it had the lock
  std::uint64_t since;   // the tick at which its wait or hold began
  std::uint32_t weight;  // how many holds its time stands for; 0 if it is not timed
  bool is_nested;        // in another hold of the same lock
};

// A waiter may come between a holder's look at the lock and the release itself. That is a moment,
// but a holder that is preempted in it causes the longest waits. So it looks again afterwards.
struct LockRelease {
  LockEntry* entry;  // null if there is no need
  format::LockUse* use;
  std::uint32_t arrivals;

  [[nodiscard]] bool has_missed_waiter() const {
    return entry != nullptr && read_once(entry->mutex.arrivals) != arrivals;
  }
};

struct Locker {
  static constexpr std::uint32_t kMostHolds = 32;

  // Keeps out the calls of a signal handler while it lives.
  class InUse {
   public:
    explicit InUse(Locker& locker) : locker_(locker), was_busy_(locker.is_busy) {
      locker.is_busy = true;
      compiler_barrier();
    }
    ~InUse() {
      compiler_barrier();
      locker_.is_busy = was_busy_;
    }
    InUse(const InUse&) = delete;
    InUse& operator=(const InUse&) = delete;

    [[nodiscard]] bool has_interrupted() const { return was_busy_; }

   private:
    Locker& locker_;
    bool was_busy_;
  };

  // If it returns false, call take_lock().
  bool take_quickly(const LockHold& hold) {
    const InUse in_use(*this);
    if (count != 0 || hold.use->countdown == 0 || hold.entry == nullptr) return false;
    hold.use->countdown -= 1;
    hold.use->acquisitions += 1;
    holds[count++] = {hold.entry, hold.use, hold.seen, 0, 0, false};
    return true;
  }

  // If the result has no entry, call release_lock().
  LockRelease release_quickly(std::uint64_t address) {
    const InUse in_use(*this);
    const LockHold& hold = holds[0];
    if (in_use.has_interrupted() || count != 1 || hold.weight != 0 || hold.is_nested ||
        hold.entry->address() != address) {
      return {};
    }
    const std::uint32_t arrivals = __atomic_load_n(&hold.entry->mutex.arrivals, __ATOMIC_ACQUIRE);
    if (hold.entry->mutex.waiting.state().word != 0) return {};
    count = 0;
    return {hold.entry, hold.use, arrivals};
  }

  bool is_busy;
  format::Ref thread;  // that the holds belong to, which changes with a fork
  std::uint32_t count;
  std::uint32_t random;
  LockHold holds[kMostHolds];
};

}  // namespace arcprof::runtime
