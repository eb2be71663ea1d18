// Keeps count of how long a lock's waiters have waited in all, so that each holder can take the
// blame for its part. One word holds their number, and a sum from which their time follows:
//
//   owed = waiters * now - (sum of arrivals) + (sum of departures) - (sum of claims)
//
// So each change is one atomic instruction, and no thread ever waits for another here. The word is
// 0 while nobody waits and nothing is owed, and then holders only read it.
#pragma once

#include <algorithm>
#include <cstdint>

namespace arcprof::runtime {

class Waiting {
 public:
  // The word at some moment.
  struct State {
    std::uint64_t word;

    [[nodiscard]] std::uint64_t waiters() const { return word % kOneStep; }
    // In ticks. It is below 0 if a waiter has arrived after `now`.
    [[nodiscard]] std::int64_t owed(std::uint64_t now) const {
      const std::uint64_t sum = word - waiters() + waiters() * steps_in(now);
      return (static_cast<std::int64_t>(sum) >> kWaiterBits) * kTicksInStep;
    }
  };

  [[nodiscard]] State state() const { return {__atomic_load_n(&word_, __ATOMIC_RELAXED)}; }

  void arrive(std::uint64_t now) { add(1 - steps_in(now)); }
  void depart(std::uint64_t now) { add(steps_in(now) - 1); }

  // Takes what is owed beyond `spared`, and returns it.
  std::uint64_t claim(std::uint64_t now, std::int64_t spared = 0) {
    State seen = state();
    for (;;) {
      const std::int64_t ticks = seen.owed(now) - std::max<std::int64_t>(spared, 0);
      if (ticks <= 0) return 0;
      const auto claimed = static_cast<std::uint64_t>(ticks);
      if (__atomic_compare_exchange_n(&word_, &seen.word, seen.word - steps_in(claimed), false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
        return claimed;
      }
    }
  }

 private:
  // So 65,535 threads may wait, and about 200 hours may be owed.
  static constexpr int kWaiterBits = 16;
  static constexpr std::uint64_t kOneStep = 1 << kWaiterBits;
  static constexpr std::int64_t kTicksInStep = 16;

  static std::uint64_t steps_in(std::uint64_t ticks) { return ticks / kTicksInStep * kOneStep; }
  void add(std::uint64_t change) { __atomic_fetch_add(&word_, change, __ATOMIC_RELAXED); }

  std::uint64_t word_;  // it starts as zeroed memory
};

}  // namespace arcprof::runtime
