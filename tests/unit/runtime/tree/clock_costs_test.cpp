#include "runtime/tree/clock_costs.h"

#include <boost/test/unit_test.hpp>
#include <initializer_list>

namespace arcprof::runtime {
namespace {

ClockCosts costs_after(ClockCosts first, std::initializer_list<std::uint64_t> calls) {
  CostReadings readings;
  readings.start(first);
  for (const std::uint64_t call : calls) readings.add_call(call);
  return readings.likeliest();
}

BOOST_AUTO_TEST_SUITE(clock_costs)

BOOST_AUTO_TEST_CASE(a_slow_start_is_corrected) {
  const ClockCosts costs = costs_after({6000, 200}, {190, 22, 20, 19, 18});
  BOOST_TEST(costs.call == 20U);
  BOOST_TEST(costs.interval == 600U);
  BOOST_TEST(costs_after({6000, 200}, {20}).interval == 600U);
}

BOOST_AUTO_TEST_CASE(a_usual_start_stands) {
  BOOST_TEST(costs_after({600, 20}, {}).interval == 600U);
  BOOST_TEST(costs_after({600, 20}, {17, 16, 18}).interval == 600U);
  BOOST_TEST(costs_after({600, 20}, {200, 210, 190}).interval == 600U);
  BOOST_TEST(costs_after({600, 20}, {21, 5, 22}).interval == 600U);
  BOOST_TEST(costs_after({600, 20}, {0, 0}).interval == 600U);
}

BOOST_AUTO_TEST_CASE(a_long_run_keeps_the_latest_readings) {
  CostReadings readings;
  readings.start({6000, 200});
  for (int reading = 0; reading < 200; ++reading) readings.add_call(reading < 150 ? 100 : 20);
  BOOST_TEST(readings.likeliest().interval == 600U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::runtime
