#include "tools/analysis/views/call_graph.h"

#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "tests/unit/tree_builder.h"
#include "tools/analysis/views/components.h"
#include "tools/analysis/views/object_summary.h"

namespace arcprof::test {
namespace {

using analysis::CallGraph;

const analysis::Vertex& vertex(const CallGraph& graph, Id function) {
  return graph.vertices.at(graph.vertex_of.at(function));
}

const analysis::Arc& arc(const CallGraph& graph, Id caller, Id callee) {
  const auto found = std::ranges::find_if(graph.arcs, [&](const analysis::Arc& each) {
    return each.caller == graph.vertex_of[caller] && each.callee == graph.vertex_of[callee];
  });
  BOOST_REQUIRE(found != graph.arcs.end());
  return *found;
}

BOOST_FIXTURE_TEST_SUITE(call_graph, TreeBuilder)

BOOST_AUTO_TEST_CASE(arc_times_are_measured_not_shared_by_count) {
  const Id cheap = function("cheap");
  const Id dear = function("dear");
  const Id work = function("work");
  call(call(kNone, cheap, 1, 0), work, 99, 10);
  call(call(kNone, dear, 1, 0), work, 1, 90);
  const CallGraph graph = finish().graph;
  BOOST_TEST(vertex(graph, work).calls.value_or(0) == 100U);
  BOOST_TEST(arc(graph, cheap, work).total_ns == 10);
  BOOST_TEST(arc(graph, dear, work).total_ns == 90);
}

BOOST_AUTO_TEST_CASE(recursion_counts_time_once) {
  const Id main = function("main");
  const Id walk = function("walk");
  const Id outer = call(call(kNone, main, 1, 1), walk, 2, 10);
  call(recurse(outer, walk, 30, 20), function("leaf"), 5, 70);
  const CallGraph graph = finish().graph;
  BOOST_TEST(vertex(graph, walk).calls.value_or(0) == 32U);
  BOOST_TEST(vertex(graph, walk).calls_to_self == 30U);
  BOOST_TEST(vertex(graph, walk).total_ns == 100);
  BOOST_TEST(arc(graph, main, walk).self_ns == 30);
  BOOST_TEST(arc(graph, walk, walk).total_ns == 0);
  BOOST_TEST(graph.cycles.empty());
}

BOOST_AUTO_TEST_CASE(mutual_recursion_is_a_cycle) {
  const Id even = function("even");
  const Id odd = function("odd");
  const Id leaf = function("leaf");
  const Id inner = call(call(call(kNone, function("main"), 1, 1), even, 3, 10), odd, 7, 20);
  call(recurse(inner, even, 4, 5), leaf, 1, 100);
  const CallGraph graph = finish().graph;
  BOOST_REQUIRE(graph.cycles.size() == 1U);
  BOOST_TEST(graph.cycles[0].members.size() == 2U);
  BOOST_TEST(graph.cycles[0].calls_from_outside == 3U);
  BOOST_TEST(graph.cycles[0].calls_inside == 11U);
  BOOST_TEST(graph.cycles[0].self_ns == 35);
  BOOST_TEST(graph.cycles[0].total_ns == 135);
  BOOST_TEST(vertex(graph, leaf).cycle == kNone);
}

BOOST_AUTO_TEST_CASE(unknown_calls_differ_from_none) {
  const Id inherited = function("inherited");
  const Id sampled = function("malloc", kLibc);
  const Id absent = function("absent");
  call(call(kNone, inherited, 0, 1), sampled, std::nullopt, 1);
  const CallGraph graph = finish().graph;
  BOOST_TEST(vertex(graph, inherited).calls.value_or(1) == 0U);
  BOOST_TEST(!vertex(graph, sampled).calls.has_value());
  BOOST_TEST(!arc(graph, inherited, sampled).calls.has_value());
  BOOST_TEST(graph.vertex_of[absent] == kNone);
}

BOOST_AUTO_TEST_CASE(the_slowest_call_keeps_its_start) {
  const Id work = function("work");
  for (const double slowest : {5, 9, 7}) {
    analysis::Call& added = tree.calls[call(kNone, work, 1, slowest)];
    added.slowest_ns = slowest;
    added.slowest_at_ns = 100 * slowest;
  }
  const CallGraph graph = finish().graph;
  BOOST_TEST(vertex(graph, work).slowest_ns == 9);
  BOOST_TEST(vertex(graph, work).slowest_at_ns == 900);
}

BOOST_AUTO_TEST_CASE(a_cycle_may_be_deeper_than_the_stack) {
  constexpr Id kDepth = 300'000;
  Id node = kNone;
  for (Id i = 0; i < kDepth; ++i) node = call(node, function("f"), 1, 1);
  recurse(node, 0, 1, 1);
  const CallGraph graph = finish().graph;
  BOOST_REQUIRE(graph.cycles.size() == 1U);
  BOOST_TEST(graph.cycles[0].members.size() == kDepth);
  BOOST_TEST(graph.cycles[0].total_ns == kDepth + 1);
}

BOOST_AUTO_TEST_CASE(an_arc_between_two_cycles_does_not_join_them) {
  auto components = analysis::strong_components({{1, 4}, {0, 2}, {3}, {2}, {3}});
  for (auto& component : components) std::ranges::sort(component);
  std::ranges::sort(components);
  BOOST_TEST((components == std::vector<std::vector<Id>>{{0, 1}, {2, 3}, {4}}));
}

BOOST_AUTO_TEST_CASE(objects_rank_by_running_time) {
  const Id api = function("api", kLibrary);
  const Id entry = call(call(kNone, function("main"), 1, 1000, 990), api, 4, 20);
  call(entry, function("inner", kLibrary), 6, 30);
  call(entry, function("malloc", kLibc), std::nullopt, 15);
  const formats::Results results = finish();
  const auto objects = analysis::summarize_objects(results.profile, results.graph);
  BOOST_REQUIRE(objects.size() == 3U);
  BOOST_TEST(objects[0].object == kLibrary);
  BOOST_TEST(objects[0].running_ns == 50);
  BOOST_TEST(objects[0].calls.value_or(0) == 10U);
  BOOST_TEST(objects[0].calls_in == 4U);
  BOOST_TEST(!objects[1].calls.has_value());
  BOOST_TEST(objects[1].main_caller == results.graph.vertex_of[api]);
  BOOST_TEST(objects[2].wait_ns == 990);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
