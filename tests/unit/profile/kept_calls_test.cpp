#include "tools/profile/model/kept_calls.h"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

namespace arcprof::test {
namespace {

using profile::TimedCall;

// Times are in microseconds. A context with a higher number lies deeper.
TimedCall on_ring(std::size_t context, std::uint64_t start, std::uint64_t end) {
  return {.callee = profile::ContextId(context), .start_ns = 1000 * start, .end_ns = 1000 * end};
}

TimedCall kept_call(std::size_t context, std::uint64_t start, std::uint64_t end,
                    bool lower_bound = false) {
  TimedCall call = on_ring(context, start, end);
  call.kept = true;
  call.lower_bound = lower_bound;
  return call;
}

std::string with_kept(std::vector<TimedCall> ring, const std::vector<TimedCall>& slowest) {
  profile::add_kept_calls(ring, 0, slowest, /*ring_start_ns=*/10'000'000);
  std::string text;
  for (const TimedCall& call : ring)
    text += fmt::format("{}:{}-{} ", profile::Id{call.callee}, call.start_ns / 1000,
                        call.end_ns / 1000);
  return text;
}

BOOST_AUTO_TEST_SUITE(kept_calls)

BOOST_AUTO_TEST_CASE(only_those_that_the_ring_lacks_are_added) {
  BOOST_TEST(with_kept({on_ring(1, 11'000, 12'000)},
                       {kept_call(1, 11'002, 12'000), kept_call(1, 100, 900)}) ==
             "1:100-900 1:11000-12000 ");
}

BOOST_AUTO_TEST_CASE(a_caller_starts_no_later_than_its_callee) {
  BOOST_TEST(with_kept({}, {kept_call(2, 100, 900), kept_call(1, 105, 900)}) ==
             "1:100-900 2:100-900 ");
}

BOOST_AUTO_TEST_CASE(a_call_that_the_ring_has_cut_gets_its_start_back) {
  std::vector<TimedCall> ring{on_ring(1, 10'000, 20'000), on_ring(2, 10'000, 12'000)};
  ring[0].began_earlier = ring[1].began_earlier = true;
  BOOST_TEST(with_kept(ring, {kept_call(2, 3000, 12'000)}) == "1:3000-20000 2:3000-12000 ");
}

BOOST_AUTO_TEST_CASE(a_lower_bound_holds_the_calls_in_which_it_was_found) {
  BOOST_TEST(with_kept({on_ring(2, 11'000, 15'000), on_ring(2, 16'000, 20'200)},
                       {kept_call(1, 11'003, 20'000, true)}) ==
             "1:11000-20200 2:11000-15000 2:16000-20200 ");
}

BOOST_AUTO_TEST_CASE(one_that_overlaps_another_fibers_call_gives_way) {
  BOOST_TEST(with_kept({on_ring(2, 12'000, 90'000)}, {kept_call(1, 11'000, 13'000, true)}) ==
             "2:12000-90000 ");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
