#include "tools/analysis/views/call_graph.h"

#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "tests/unit/tree_builder.h"
#include "tools/analysis/views/object_summary.h"

namespace arcprof::test {
namespace {

using analysis::CallGraph;

const analysis::Vertex& vertex(const CallGraph& graph, FunctionId function) {
  return graph.vertices.at(graph.vertex_of.at(function));
}

const analysis::Arc& arc(const CallGraph& graph, FunctionId caller, FunctionId callee) {
  const auto found = std::ranges::find_if(graph.arcs, [&](const analysis::Arc& each) {
    return each.caller == graph.vertex_of[caller] && each.callee == graph.vertex_of[callee];
  });
  BOOST_REQUIRE(found != graph.arcs.end());
  return *found;
}

BOOST_FIXTURE_TEST_SUITE(call_graph, TreeBuilder)

BOOST_AUTO_TEST_CASE(arc_times_are_measured_not_shared_by_count) {
  const auto cheap = function("cheap");
  const auto dear = function("dear");
  const auto work = function("work");
  call(call(kNone, cheap, 1, 0), work, 99, 10);
  call(call(kNone, dear, 1, 0), work, 1, 90);
  const CallGraph graph = finish().graph;
  BOOST_TEST(vertex(graph, work).count().value_or(0) == 100U);
  BOOST_TEST(arc(graph, cheap, work).total[kElapsed] == 10);
  BOOST_TEST(arc(graph, dear, work).total[kElapsed] == 90);
}

BOOST_AUTO_TEST_CASE(recursion_counts_time_once) {
  const auto main = function("main");
  const auto walk = function("walk");
  const auto outer = call(call(kNone, main, 1, 1), walk, 2, 10);
  call(call(outer, walk, 30, 20), function("leaf"), 5, 70);
  const CallGraph graph = finish().graph;
  BOOST_TEST(vertex(graph, walk).count().value_or(0) == 32U);
  BOOST_TEST(vertex(graph, walk).calls_to_self == 30U);
  BOOST_TEST(vertex(graph, walk).total[kElapsed] == 100);
  BOOST_TEST(arc(graph, main, walk).self[kElapsed] == 30);
  BOOST_TEST(arc(graph, walk, walk).total[kElapsed] == 0);
  BOOST_TEST(graph.cycles.empty());
}

BOOST_AUTO_TEST_CASE(mutual_recursion_is_a_cycle) {
  const auto even = function("even");
  const auto odd = function("odd");
  const auto leaf = function("leaf");
  const auto inner = call(call(call(kNone, function("main"), 1, 1), even, 3, 10), odd, 7, 20);
  call(call(inner, even, 4, 5), leaf, 1, 100);
  const CallGraph graph = finish().graph;
  BOOST_REQUIRE(graph.cycles.size() == 1U);
  BOOST_TEST(graph.cycles[0].members.size() == 2U);
  BOOST_TEST(graph.cycles[0].calls_from_outside == 3U);
  BOOST_TEST(graph.cycles[0].calls_inside == 11U);
  BOOST_TEST(graph.cycles[0].self[kElapsed] == 35);
  BOOST_TEST(graph.cycles[0].total[kElapsed] == 135);
  BOOST_TEST(vertex(graph, leaf).cycle == kNone);
}

BOOST_AUTO_TEST_CASE(unknown_calls_differ_from_none) {
  const auto inherited = function("inherited");
  const auto sampled = function("malloc", kLibc);
  const auto absent = function("absent");
  call(call(kNone, inherited, 0, 1), sampled, std::nullopt, 1);
  const CallGraph graph = finish().graph;
  BOOST_TEST(vertex(graph, inherited).count().value_or(1) == 0U);
  BOOST_TEST(!vertex(graph, sampled).count().has_value());
  BOOST_TEST(!arc(graph, inherited, sampled).calls.has_value());
  BOOST_TEST(graph.vertex_of[absent] == kNone);
}

BOOST_AUTO_TEST_CASE(the_slowest_call_keeps_its_start) {
  const auto work = function("work");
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
  NodeId node = kNone;
  for (Id i = 0; i < kDepth; ++i) node = call(node, function("f"), 1, 1);
  call(node, FunctionId{0}, 1, 1);
  const CallGraph graph = finish().graph;
  BOOST_REQUIRE(graph.cycles.size() == 1U);
  BOOST_TEST(graph.cycles[0].members.size() == kDepth);
  BOOST_TEST(graph.cycles[0].total[kElapsed] == kDepth + 1);
}

BOOST_AUTO_TEST_CASE(an_arc_between_two_cycles_does_not_join_them) {
  const auto [a, b, c, d] = std::array{function("a"), function("b"), function("c"), function("d")};
  const auto outer = call(call(kNone, a, 1, 1), b, 1, 1);
  call(outer, a, 1, 1);
  call(call(call(outer, c, 1, 1), d, 1, 1), c, 1, 1);
  const CallGraph graph = finish().graph;
  BOOST_REQUIRE(graph.cycles.size() == 2U);
  BOOST_TEST((vertex(graph, a).cycle == 0U && vertex(graph, b).cycle == 0U));
  BOOST_TEST((vertex(graph, c).cycle == 1U && vertex(graph, d).cycle == 1U));
}

BOOST_AUTO_TEST_CASE(objects_rank_by_running_time) {
  const auto api = function("api", kLibrary);
  const auto entry = call(call(kNone, function("main"), 1, 1000, 990), api, 4, 20);
  call(entry, function("inner", kLibrary), 6, 30);
  call(entry, function("malloc", kLibc), std::nullopt, 15);
  const formats::Results results = finish();
  const auto objects =
      analysis::summarize_objects(results.profile, results.tree, results.graph, kRunning);
  BOOST_REQUIRE(objects.size() == 3U);
  BOOST_TEST(objects[0].object == kLibrary);
  BOOST_TEST(objects[0].self[kRunning] == 50);
  BOOST_TEST(objects[0].count().value_or(0) == 10U);
  BOOST_TEST(objects[0].calls_in == 4U);
  BOOST_TEST(!objects[1].count().has_value());
  BOOST_TEST(objects[1].main_caller == results.graph.vertex_of[api]);
  BOOST_TEST(objects[2].self[kWaiting] == 990);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
