#include "runtime/base/intern_table.h"

#include <boost/test/unit_test.hpp>

namespace arcprof::runtime {
namespace {

BOOST_AUTO_TEST_SUITE(intern_table)

BOOST_AUTO_TEST_CASE(each_part_of_a_key_counts) {
  const GlobalLock guard;
  BOOST_TEST(intern(guard, {InternKind::kSample, 1, 2}, 7));
  BOOST_TEST(find_interned(guard, {InternKind::kSample, 1, 2}) == 7);
  BOOST_TEST(find_interned(guard, {InternKind::kExcerpt, 1, 2}) == 0);
  BOOST_TEST(find_interned(guard, {InternKind::kSample, 2, 2}) == 0);
  BOOST_TEST(find_interned(guard, {InternKind::kSample, 1, 2 + (std::uint64_t{1} << 32)}) == 0);
}

BOOST_AUTO_TEST_CASE(a_later_value_replaces_an_earlier_one) {
  const GlobalLock guard;
  const InternKey zeros{InternKind::kSample, 0, 0};
  intern(guard, zeros, 1);
  intern(guard, zeros, 2);
  BOOST_TEST(find_interned(guard, zeros) == 2);
}

BOOST_AUTO_TEST_CASE(it_keeps_everything_as_it_grows_and_nothing_once_cleared) {
  const GlobalLock guard;
  const auto key = [](std::uint32_t number) {
    return InternKey{InternKind::kStackChunk, number % 7, std::uint64_t{number} << 20};
  };
  for (std::uint32_t number = 1; number <= 20'000; ++number) intern(guard, key(number), number);
  for (std::uint32_t number = 1; number <= 20'000; ++number)
    BOOST_REQUIRE(find_interned(guard, key(number)) == number);
  clear_intern_table(guard);
  BOOST_TEST(find_interned(guard, key(1)) == 0);
  intern(guard, key(1), 5);
  BOOST_TEST(find_interned(guard, key(1)) == 5);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::runtime
