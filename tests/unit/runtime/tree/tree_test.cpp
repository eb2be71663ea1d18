#include <random>
#include <set>

#include "tests/unit/runtime/tree/tree_fixture.h"

namespace arcprof::runtime {
namespace {

enum : std::uint8_t { kMain, kA, kB, kC };

bool is_marked(const Node& node, std::uint16_t flag) { return (node.record.flags & flag) != 0; }

std::set<Ref> functions_above(const Node& node) {
  std::set<Ref> functions;
  for (const Node* next = &node; next->parent != 0; next = &at<Node>(next->parent))
    functions.insert(next->function);
  return functions;
}

BOOST_FIXTURE_TEST_SUITE(tree, TreeFixture)

BOOST_AUTO_TEST_CASE(each_path_has_one_node) {
  const Node& by_a = call(root, {kMain, kA, kC});
  BOOST_TEST(&call(root, {kMain, kA, kC}) == &by_a);
  BOOST_TEST(&call(root, {kMain, kB, kC}) != &by_a);
  BOOST_TEST(by_a.function == function(kC));
  BOOST_TEST(by_a.parent == ref_of(&call(root, {kMain, kA})));
}

BOOST_AUTO_TEST_CASE(a_function_that_calls_itself_stays_in_its_node) {
  BOOST_TEST(&call(root, {kA, kA, kA}) == &call(root, {kA}));
}

BOOST_AUTO_TEST_CASE(mutual_recursion_folds_as_the_header_draws_it) {
  Node& b = call(root, {kMain, kA, kB});
  Node& inner_a = call(b, {kA});
  BOOST_TEST(is_marked(inner_a, Node::kRecursive));
  BOOST_TEST(&inner_a != &call(root, {kMain, kA}));
  BOOST_TEST(&call(inner_a, {kB}) == &b);
  BOOST_TEST(&call(b, {kA, kB, kA, kB, kC}) == &call(b, {kC}));
}

BOOST_AUTO_TEST_CASE(the_ancestors_are_the_functions_on_the_stack) {
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed, cert-msc*): a failure must repeat
  for (int walk = 0; walk < 200; ++walk) {
    Node* node = &root;
    std::set<Ref> on_stack;
    for (int depth = 0; depth < 30; ++depth) {
      const std::size_t callee = random() % 4;
      node = &call(*node, {callee});
      on_stack.insert(function(callee));
      BOOST_REQUIRE(node->function == function(callee));
      BOOST_REQUIRE(functions_above(*node) == on_stack);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_caller_has_one_system_site) {
  Node& a = call(root, {kA});
  const Ref first = connect(guard, thread, a, 0, 0x10);
  BOOST_TEST(connect(guard, thread, a, 0, 0x20) == first);
  const auto& site = at<Node>(at<Edge>(first).callee);
  BOOST_TEST(is_system_site(site));
  BOOST_TEST(&frame_of(site) == &a);
}

BOOST_AUTO_TEST_CASE(call_sites_have_their_own_edges_up_to_a_limit) {
  Node& a = call(root, {kA});
  const Ref first = ref_of(&edge(a, kB, 0x1000));
  BOOST_TEST(edge_for_site(first, 0x1001) == nullptr);
  std::set<const Edge*> edges;
  for (std::uint64_t site = 0x1000; site < 0x1040; ++site) {
    BOOST_TEST(ref_of(&edge(a, kB, site)) == first);
    edges.insert(edge_for_site(first, site));
  }
  BOOST_TEST(edges.size() == 16);
  BOOST_TEST(!edges.contains(nullptr));
  BOOST_TEST(edge_for_site(first, 0x103f)->site_key == kAnySite);
}

BOOST_AUTO_TEST_CASE(another_thread_adopts_the_same_path) {
  const Node& foreign = call(root, {kMain, kA, kB, kA});
  Thread& other = add_thread();
  const Node* adopted = own_node(guard, other, handle_of(foreign));
  BOOST_TEST(adopted == &call(at<Node>(other.root), {kMain, kA, kB, kA}));
  BOOST_TEST(adopted->thread == other.self);
  BOOST_TEST(own_node(guard, thread, handle_of(foreign)) == &foreign);
  BOOST_TEST(own_node(guard, other, nowhere()) == nullptr);
}

BOOST_AUTO_TEST_CASE(past_the_budget_new_callers_share_a_node) {
  Node& a = call(root, {kA});
  Node& b = call(root, {kB});
  const Node& earlier = call(a, {kMain});
  settings.max_memory = budget_used();
  const Node& shared = call(a, {kC});
  BOOST_TEST(is_marked(shared, Node::kOverflow));
  BOOST_TEST(&call(b, {kC}) == &shared);
  BOOST_TEST(&edge(a, kC) != &edge(b, kC));
  BOOST_TEST(&call(a, {kMain}) == &earlier);
}

BOOST_AUTO_TEST_CASE(a_child_table_keeps_its_entries_as_it_grows) {
  BOOST_TEST(find_edge(root, 5) == 0);
  std::vector<Ref> edges;
  edges.reserve(300);
  for (std::size_t callee = 0; callee < 300; ++callee) edges.push_back(ref_of(&edge(root, callee)));
  for (std::size_t callee = 0; callee < 300; ++callee)
    BOOST_REQUIRE(find_edge(root, descriptor(callee).number) == edges[callee]);
  BOOST_TEST(find_edge(root, descriptor(299).number + 1) == 0);
  BOOST_TEST(find_edge(root, 0) == 0);  // the number of a function that is not yet known
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::runtime
