// Remembers who has signalled a condition variable, until the waiters are back and ask. They take
// the signals in order, each from those that came after its own wait began.
#pragma once

#include <algorithm>
#include <cstdint>

#include "arcprof/internal/format.h"

namespace arcprof::runtime {

class Wakers {
 public:
  // Returns the number of the next signal.
  std::uint32_t begin_wait() {
    const std::uint32_t next = __atomic_load_n(&signals_, __ATOMIC_RELAXED);
    __atomic_fetch_add(&asleep_, 1, __ATOMIC_RELAXED);
    return next;
  }

  [[nodiscard]] bool has_sleepers() const {
    return __atomic_load_n(&asleep_, __ATOMIC_RELAXED) != 0;
  }

  // A signal that wakes nobody is not kept, or a busy producer would push out the one that did.
  void signal(format::Ref waker, bool is_broadcast) {
    if (is_broadcast ? __atomic_exchange_n(&asleep_, 0, __ATOMIC_RELAXED) == 0 : !wake_one())
      return;
    const std::uint32_t number = __atomic_fetch_add(&signals_, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&ring_[number % kKept], waker << 1 | (is_broadcast ? 1 : 0), __ATOMIC_RELEASE);
  }

  // For a wait that has timed out or failed.
  void give_up() { wake_one(); }

  // None if there was no signal, or if it was another process's.
  format::Ref end_wait(std::uint32_t first) {
    const std::uint32_t end = __atomic_load_n(&signals_, __ATOMIC_RELAXED);
    if (end == first) give_up();
    for (std::uint32_t next = end - std::min(end - first, kKept); next != end; ++next) {
      std::uint32_t& entry = ring_[next % kKept];
      const std::uint32_t seen = __atomic_load_n(&entry, __ATOMIC_ACQUIRE);
      const std::uint32_t taken =
          seen % 2 != 0 ? seen : __atomic_exchange_n(&entry, 0, __ATOMIC_RELAXED);
      if (taken != 0) return taken >> 1;
    }
    return 0;
  }

 private:
  static constexpr std::uint32_t kKept = 8;

  bool wake_one() {
    std::uint32_t seen = __atomic_load_n(&asleep_, __ATOMIC_RELAXED);
    while (seen != 0 && !__atomic_compare_exchange_n(&asleep_, &seen, seen - 1, false,
                                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen != 0;
  }

  std::uint32_t asleep_;  // too high after a cancellation, which only keeps a needless signal
  std::uint32_t signals_;
  std::uint32_t ring_[kKept];  // twice the waker, plus 1 for a broadcast; 0 once it is taken
};

}  // namespace arcprof::runtime
