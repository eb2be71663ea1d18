#include "runtime/tree/clock_costs.h"

#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {
namespace {

void (*empty_function)() = [] {};
constinit CostReadings cost_readings;

void store_costs(ClockCosts costs) {
  header->interval_cost = costs.interval;
  header->call_cost = costs.call;
}

}  // namespace

std::uint64_t measure_call() {
  return least_cost(512, [] { read_once(empty_function)(); });
}

void CostReadings::start(ClockCosts first) {
  first_ = first;
  count_ = 0;
  add_call(first.call);
}

void CostReadings::add_call(std::uint64_t cost) { calls_[count_++ % kMostReadings] = cost; }

ClockCosts CostReadings::likeliest() const {
  const std::uint64_t* end = calls_ + std::min(count_, kMostReadings);
  std::uint64_t median = first_.call;  // or the first, if that is less
  for (const std::uint64_t* each = calls_; each != end; ++each) {
    const auto up_to_it = std::count_if(calls_, end, [&](auto other) { return other <= *each; });
    if (2 * up_to_it >= end - calls_) median = std::min(median, *each);
  }
  // A smaller difference is usual, and need not hold for the hooks. 0 means too coarse a clock.
  if (median == 0 || 3 * median > 2 * first_.call) return first_;
  return {first_.interval * median / first_.call, median};
}

void set_clock_costs(ClockCosts measured) {
  cost_readings.start(measured);
  store_costs(measured);
}

void review_clock_costs() {
  cost_readings.add_call(measure_call());
  store_costs(cost_readings.likeliest());
}

}  // namespace arcprof::runtime
