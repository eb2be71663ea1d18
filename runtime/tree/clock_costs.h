// What the tool takes out of each time. The runtime measures that at its start, within some 50 us.
// A processor may be slow for all of so short a moment: up to ten times, in a virtual machine. So
// the cost of a bare call, which is safe to measure anywhere, is measured again as the run goes on.
// If it proves much lower, the start was slow, and the cost of the hooks is lowered in proportion.
#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/base/clock.h"

namespace arcprof::runtime {

// Both are in 1/256 ticks.
struct ClockCosts {
  std::uint64_t interval = 0;  // what the hooks add to each
  std::uint64_t call = 0;      // of a call and return without hooks
};

// In 1/256 ticks. The best of a few rounds, since an interrupt may fall in any.
template <typename Work>
std::uint64_t least_cost(std::uint64_t times, Work work) {
  std::uint64_t best = ~std::uint64_t{0};
  for (int round = 0; round < 6; ++round) {
    const std::uint64_t start = read_clock();
    for (std::uint64_t time = 0; time < times; ++time) work();
    best = std::min(best, read_clock() - start);
  }
  return best * 256 / times;
}

std::uint64_t measure_call();

class CostReadings {
 public:
  void start(ClockCosts first);
  void add_call(std::uint64_t cost);
  [[nodiscard]] ClockCosts likeliest() const;

 private:
  static constexpr std::uint32_t kMostReadings = 32;

  ClockCosts first_;
  std::uint32_t count_ = 0;
  std::uint64_t calls_[kMostReadings]{};  // the latest, in a ring
};

// These two keep the costs in the header.
void set_clock_costs(ClockCosts measured);
void review_clock_costs();

}  // namespace arcprof::runtime
