#include "runtime/base/append_only_map.h"

#include <algorithm>
#include <atomic>
#include <boost/test/unit_test.hpp>
#include <thread>

namespace arcprof::runtime {
namespace {

template <std::uint64_t Hashes>
struct Numbered {
  std::uint64_t number;

  [[nodiscard]] std::uint64_t hash() const { return hash_of(number % Hashes); }
};

template <typename Record>
const Record* find_number(const AppendOnlyMap<Record>& map, std::uint64_t number) {
  return map.find(Record{number}.hash(),
                  [&](const Record& record) { return record.number == number; });
}

using Spread = Numbered<1U << 30>;

BOOST_AUTO_TEST_SUITE(append_only_map)

BOOST_AUTO_TEST_CASE(records_stay_in_place_while_it_grows) {
  AppendOnlyMap<Spread> map;
  BOOST_TEST(find_number(map, 0) == nullptr);
  const GlobalLock guard;
  std::vector<const Spread*> added;
  added.reserve(5000);
  for (std::uint64_t number = 0; number < 5000; ++number) added.push_back(map.add(guard, {number}));
  for (const Spread* record : added) BOOST_REQUIRE(find_number(map, record->number) == record);
  BOOST_TEST(find_number(map, 5000) == nullptr);
}

BOOST_AUTO_TEST_CASE(records_with_one_hash_are_told_apart) {
  AppendOnlyMap<Numbered<2>> map;
  const GlobalLock guard;
  for (std::uint64_t number = 0; number < 300; ++number) map.add(guard, {number});
  for (std::uint64_t number = 0; number < 300; ++number)
    BOOST_REQUIRE(find_number(map, number)->number == number);
  BOOST_TEST(find_number(map, 300) == nullptr);
}

BOOST_AUTO_TEST_CASE(a_reader_needs_no_lock) {
  constexpr std::uint64_t kRecords = 40'000;
  AppendOnlyMap<Spread> map;
  map.add(GlobalLock(), {0});
  std::atomic<std::uint64_t> last = 0;
  std::thread writer([&] {
    for (std::uint64_t number = 1; number <= kRecords; last = number++)
      map.add(GlobalLock(), {number});
  });
  std::uint64_t misses = 0;
  for (std::uint64_t seen = 0; seen != kRecords;) {
    seen = last;
    if (find_number(map, seen) == nullptr || find_number(map, seen / 2) == nullptr) ++misses;
  }
  writer.join();
  BOOST_TEST(misses == 0);
}

BOOST_AUTO_TEST_CASE(permanent_memory_is_zeroed_and_aligned) {
  const GlobalLock guard;
  for (const std::size_t size : {1, 64, 65, 30'000, 1 << 20, 30'000, 1}) {
    auto* bytes = static_cast<char*>(allocate_permanent(guard, size));
    BOOST_TEST(address_of(bytes) % 64 == 0);
    BOOST_TEST(std::all_of(bytes, bytes + size, [](char byte) { return byte == 0; }));
    std::fill_n(bytes, size, 1);  // so that a later one which overlaps it fails
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::runtime
