#include "runtime/locks/waiting.h"

#include <boost/test/unit_test.hpp>

#include "runtime/locks/wakers.h"

namespace arcprof::runtime {
namespace {

BOOST_AUTO_TEST_SUITE(lock_waiters)

BOOST_AUTO_TEST_CASE(each_holder_claims_the_waiting_within_its_hold) {
  // The clock's high bits do not fit in the word, and it may wrap there.
  for (const std::uint64_t start : {0ULL, 1ULL << 60, (1ULL << 52) - 480}) {
    Waiting waiting{};
    waiting.arrive(start + 160);
    waiting.arrive(start + 320);
    BOOST_TEST(waiting.claim(start + 640) == 480U + 320U);
    // A third thread barges in after a gap, which is not its fault.
    const std::int64_t gap = waiting.state().owed(start + 800);
    BOOST_TEST(waiting.claim(start + 960, gap) == 2 * 160U);
    waiting.depart(start + 960);
    BOOST_TEST(waiting.claim(start + 960) == 2 * 160U);
    waiting.depart(start + 1600);
    BOOST_TEST(waiting.claim(start + 3200) == 640U);
    BOOST_TEST(waiting.state().word == 0U);
  }
}

BOOST_AUTO_TEST_CASE(a_waiter_that_came_after_the_reading_of_the_clock_is_owed_nothing) {
  Waiting waiting{};
  waiting.arrive(1600);
  BOOST_TEST(waiting.claim(1440) == 0U);
  BOOST_TEST(waiting.claim(1760) == 160U);
}

BOOST_AUTO_TEST_CASE(each_signal_wakes_one_and_a_broadcast_all) {
  Wakers wakers{};
  wakers.signal(1, /*is_broadcast=*/false);  // nobody waits
  const std::uint32_t first = wakers.begin_wait();
  wakers.signal(2, /*is_broadcast=*/false);
  for (int turn = 0; turn < 100; ++turn) wakers.signal(3, /*is_broadcast=*/false);
  const std::uint32_t second = wakers.begin_wait();
  const std::uint32_t third = wakers.begin_wait();
  wakers.signal(4, /*is_broadcast=*/true);
  BOOST_TEST(wakers.end_wait(second) == 4U);
  BOOST_TEST(wakers.end_wait(first) == 2U);
  BOOST_TEST(wakers.end_wait(third) == 4U);
  BOOST_TEST(!wakers.has_sleepers());
}

BOOST_AUTO_TEST_CASE(a_signal_for_a_cancelled_waiter_is_no_later_one_s) {
  Wakers wakers{};
  wakers.begin_wait();
  wakers.signal(1, /*is_broadcast=*/false);
  BOOST_TEST(wakers.end_wait(wakers.begin_wait()) == 0U);
  BOOST_TEST(!wakers.has_sleepers());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::runtime
