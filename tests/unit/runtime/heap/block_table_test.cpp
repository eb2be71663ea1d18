#include "runtime/heap/block_table.h"

#include <boost/test/unit_test.hpp>
#include <map>
#include <random>
#include <thread>

namespace arcprof::runtime {
namespace {

// Puts and takes blocks at random in two regions. Returns how often the table was wrong.
int mistakes(std::uint64_t start, std::uint64_t spacing, int rounds, bool with_large_blocks) {
  std::mt19937_64 random(start);
  std::map<std::uint64_t, Block> expected;
  int count = 0;
  const auto compare = [&](const Block& found, std::uint64_t address) {
    const Block known = expected[address];
    count += found.size != known.size || found.site != known.site ? 1 : 0;
  };
  for (int round = 0; round < rounds; ++round) {
    const std::uint64_t address = start + random() % ((128 << 10) / spacing) * spacing;
    LockedRegion region(address);
    Block block;
    Block found;
    if (random() % 3 == 0) {
      found = region.take();
    } else {
      const bool is_large = with_large_blocks && round > rounds / 2 && random() % 50 == 0;
      block = {random() >> (is_large ? 17 : 41),
               static_cast<format::Ref>(1 + random() % 0x3ffffff)};
      count += region.put(block, found) ? 0 : 1;
    }
    compare(found, address);
    expected[address] = block;
  }
  for (const auto& [address, block] : expected) compare(LockedRegion(address).take(), address);
  return count;
}

BOOST_AUTO_TEST_SUITE(block_table)

BOOST_AUTO_TEST_CASE(finds_each_block_however_close_they_lie) {
  std::uint64_t start = 0x7f00'0000'0000;
  for (const std::uint64_t spacing : {8, 16, 32, 48, 4096})
    BOOST_TEST(mistakes(start += 1 << 20, spacing, 60'000, false) == 0);
}

BOOST_AUTO_TEST_CASE(a_direct_table_gives_way_to_large_or_close_blocks) {
  BOOST_TEST(mistakes(0x1000'0000, 32, 60'000, true) == 0);
  BOOST_TEST(mistakes(0x2000'0000, 32, 20'000, false) == 0);
  BOOST_TEST(mistakes(0x2000'0000, 8, 20'000, false) == 0);
}

BOOST_AUTO_TEST_CASE(threads_may_share_a_region) {
  int others = -1;
  std::thread other([&] { others = mistakes(0x3000'0020, 64, 100'000, false); });
  const int own = mistakes(0x3000'0000, 64, 100'000, false);
  other.join();
  BOOST_TEST(own + others == 0);
}

BOOST_AUTO_TEST_CASE(clearing_forgets_every_block) {
  Block replaced;
  BOOST_TEST(LockedRegion(0x4000'0000).put({5, 6}, replaced));
  BOOST_TEST(clear_block_table());
  BOOST_TEST(LockedRegion(0x4000'0000).take().site == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::runtime
