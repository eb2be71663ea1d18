#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "tests/unit/text_checks.h"
#include "tests/unit/tree_builder.h"
#include "tools/formats/report/report.h"

namespace arcprof::test {
namespace {

struct SampledTree : TreeBuilder {
  // An untimed call whose time rests on samples of 1 ms.
  NodeId sampled(NodeId parent, FunctionId callee, double samples) {
    const NodeId id = call(parent, callee, 1000, samples * kMs);
    add(id, profile::kRunningVariance, samples * kMs * kMs);
    tree.nodes[id].self_estimated = tree.nodes[id].total_estimated = true;
    return id;
  }
};

BOOST_FIXTURE_TEST_SUITE(error_bars, SampledTree)

BOOST_AUTO_TEST_CASE(the_truth_lies_inside_about_95_times_in_100) {
  constexpr int kRuns = 1000;
  constexpr int kSamples = 400;
  std::mt19937 random(1);
  for (const double share : {0.05, 0.5, 0.9}) {
    int inside = 0;
    for (int run = 0; run < kRuns; ++run) {
      const int hits = std::binomial_distribution(kSamples, share)(random);
      SampledTree each;
      const NodeId main = each.call(kNone, each.function("main"), 1, 0);
      each.sampled(main, each.function("one"), hits);
      each.sampled(main, each.function("other"), kSamples - hits);
      const analysis::Vertex one = each.finish().graph.vertices[1];
      inside += std::abs(one.self[kRunning] - share * kSamples * kMs) <= one.self_error_ns ? 1 : 0;
    }
    BOOST_TEST((inside >= 930 && inside <= 975), inside << " for a share of " << share);
  }
}

BOOST_AUTO_TEST_CASE(a_total_that_the_clock_gives_has_none) {
  const NodeId main = call(kNone, function("main"), 1, 0);
  sampled(sampled(main, function("outer"), 50), function("inner"), 50);
  const analysis::CallGraph graph = finish().graph;
  BOOST_TEST(graph.vertices[0].total_error_ns == 0);
  // It has all of the span, whichever way the samples fell.
  BOOST_TEST(graph.vertices[1].total_error_ns < 3 * kMs);
  BOOST_TEST(graph.vertices[1].self_error_ns > 9.8 * kMs);
}

BOOST_AUTO_TEST_CASE(focus_does_not_pass_for_certainty) {
  sampled(kNone, function("one"), 100);
  sampled(kNone, function("other"), 900);
  BOOST_TEST(finish({.focus = {"one"}}).graph.vertices[0].self_error_ns > 18 * kMs);
}

BOOST_AUTO_TEST_CASE(a_report_shows_those_over_a_tenth) {
  const NodeId main = call(kNone, function("main"), 1, 0);
  sampled(main, function("hot"), 990);
  sampled(main, function("rare"), 10);
  sampled(main, function("unseen"), 0);
  const std::string text = formats::report(finish(), {.flat = true});
  BOOST_TEST(has(text, " ~990us ~990us app hot\n"));
  BOOST_TEST(has(text, " ~10.0us ~10.0us +-6.76ms +-6.76ms app rare\n"));
  BOOST_TEST(has(text, " ~0 ~0 +-2.77ms +-2.77ms app unseen\n"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
