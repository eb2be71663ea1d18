#include <map>
#include <random>

#include "tests/unit/runtime/tree/tree_fixture.h"

namespace arcprof::runtime {
namespace {

// The inline entry hook, as arcprof/internal/abi.h gives it. Returns the callee's handle, or 0
// where the hook would call the runtime.
Handle enter_inline(const Thread& thread, Handle caller, const abi::Descriptor& callee) {
  auto& slot = *reinterpret_cast<Slot*>(caller + static_cast<std::uint32_t>(callee.key));
  if (slot.key != callee.key + address_of(&thread)) return 0;
  ++slot.calls;
  return slot.next;
}

// By edge, as a reader of the file would add them up.
std::map<Ref, std::uint64_t> untimed_calls() {
  std::map<Ref, std::uint64_t> calls;
  live_file().for_each<format::Slots>([&](format::Slots& block) {
    const auto* slots = reinterpret_cast<const Slot*>(&block);
    for (std::size_t index = 1; index < block.record.size / sizeof(Slot); ++index) {
      if (slots[index].key != Slot::kRowHead) calls[slots[index].target] += slots[index].calls;
    }
  });
  return calls;
}

BOOST_FIXTURE_TEST_SUITE(counter_table, TreeFixture)

BOOST_AUTO_TEST_CASE(the_hook_counts_an_edge_once_it_is_untimed) {
  Node& caller = call(root, {0});
  const Node& callee = call(caller, {1});
  BOOST_TEST(enter_inline(thread, handle_of(caller), descriptor(1)) == 0);
  const Edge& first = untime(caller, 1);
  BOOST_TEST(node_at(handle_of(caller)) == &caller);
  BOOST_TEST(enter_inline(thread, handle_of(caller), descriptor(1)) == handle_of(callee));
  BOOST_TEST(untimed_calls()[ref_of(&first)] == 1);
}

BOOST_AUTO_TEST_CASE(other_callers_callees_and_threads_miss) {
  Node& caller = call(root, {0});
  untime(caller, 1);
  untime(call(root, {2}), 3);
  BOOST_TEST(enter_inline(thread, handle_of(root), descriptor(1)) == 0);
  BOOST_TEST(enter_inline(thread, handle_of(caller), descriptor(3)) == 0);
  BOOST_TEST(enter_inline(thread, handle_of(caller), descriptor(4)) == 0);
  BOOST_TEST(enter_inline(add_thread(), handle_of(caller), descriptor(1)) == 0);
}

BOOST_AUTO_TEST_CASE(a_slot_follows_its_callee_to_a_new_row) {
  Node& middle = at<Node>(untime(root, 0).callee);
  untime(middle, 1);
  BOOST_TEST(handle_of(middle) != address_of(&middle));
  BOOST_TEST(enter_inline(thread, handle_of(root), descriptor(0)) == handle_of(middle));
}

BOOST_AUTO_TEST_CASE(a_row_that_has_moved_goes_on_counting) {
  Node& caller = call(root, {0});
  const Edge& first = untime(caller, 1);
  const Handle old_row = handle_of(caller);
  enter_inline(thread, old_row, descriptor(1));
  // Its neighbour takes the slots that it will want.
  Node& neighbour = call(root, {1});
  for (std::size_t callee = 2; callee < 8; ++callee) untime(neighbour, callee);
  for (std::size_t callee = 2; callee < 8; ++callee) untime(caller, callee);
  BOOST_REQUIRE(handle_of(caller) != old_row);
  BOOST_TEST(node_at(old_row) == &caller);
  enter_inline(thread, old_row, descriptor(1));
  enter_inline(thread, handle_of(caller), descriptor(1));
  BOOST_TEST(untimed_calls()[ref_of(&first)] == 3);
}

BOOST_AUTO_TEST_CASE(past_the_budget_an_edge_stays_timed) {
  edge(root, 0);
  settings.max_memory = budget_used() - 1;
  BOOST_TEST(untime(root, 0).slot == 0);
  BOOST_TEST(enter_inline(thread, handle_of(root), descriptor(0)) == 0);
}

BOOST_AUTO_TEST_CASE(overlaid_rows_never_take_each_others_calls) {
  constexpr std::size_t kFunctions = 40;
  std::mt19937 random(2);  // NOLINT(*-random-generator-seed, cert-msc*): a failure must repeat
  std::map<Ref, std::uint64_t> expected;
  for (int turn = 0; turn < 20'000; ++turn) {
    Node& caller = call(root, {random() % kFunctions});
    const std::size_t callee = random() % kFunctions;
    const Edge& first = turn % 20 == 0 ? untime(caller, callee) : edge(caller, callee);
    const Handle entered = enter_inline(thread, handle_of(caller), descriptor(callee));
    BOOST_REQUIRE(entered == (first.slot != 0 ? handle_of(at<Node>(first.callee)) : 0));
    if (entered != 0) ++expected[ref_of(&first)];
  }
  BOOST_TEST(expected.size() > 500);
  auto counted = untimed_calls();
  for (const auto& [first, calls] : expected) BOOST_REQUIRE(counted[first] == calls);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::runtime
