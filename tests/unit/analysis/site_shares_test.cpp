#include "tools/analysis/views/site_shares.h"

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "tests/unit/tree_builder.h"

namespace arcprof::test {
namespace {

// Each line calls one function three times, in a loop that was unrolled, and takes so many ms in
// all. Returns each line's running and waiting time in ms.
std::vector<int> divide_among_lines(const std::vector<double>& elapsed_ms, double blocked_ms,
                                    double preempted_ms = 0) {
  TreeBuilder builder;
  double all_ms = 0;
  for (const double ms : elapsed_ms) all_ms += ms;
  const NodeId main = builder.call(kNone, builder.function("main"), 1, 0);
  const NodeId step = builder.call(main, builder.function("step"), 3, all_ms * kMs,
                                   (blocked_ms + preempted_ms) * kMs);
  builder.add(step, profile::kPreempted, preempted_ms * kMs);
  analysis::CallTree tree = builder.finish().tree;
  tree.calls.pop_back();
  for (Id line = 0; line < elapsed_ms.size(); ++line) {
    const analysis::Call unrolled{main, step, profile::LocationId(line), 1, elapsed_ms[line]};
    tree.calls.insert(tree.calls.end(), 3, unrolled);
  }
  std::vector<int> times;
  const std::vector<analysis::SiteShare> shares = analysis::site_shares(tree);
  for (std::size_t call = 1; call < shares.size(); call += 3) {
    const analysis::Values totals = analysis::site_totals(tree, step, shares[call]);
    for (const profile::MetricId metric : {kRunning, kWaiting})
      times.push_back(static_cast<int>(std::lround(3 * totals[metric] / kMs)));
  }
  return times;
}

BOOST_AUTO_TEST_SUITE(site_shares)

BOOST_AUTO_TEST_CASE(a_line_that_only_sleeps_does_not_run) {
  BOOST_CHECK((divide_among_lines({300, 46}, 300) == std::vector{0, 300, 46, 0}));
  BOOST_CHECK((divide_among_lines({200, 30}, 30) == std::vector{200, 0, 0, 30}));
  BOOST_CHECK((divide_among_lines({200, 30, 40}, 70) == std::vector{200, 0, 0, 30, 0, 40}));
}

BOOST_AUTO_TEST_CASE(preemption_falls_where_the_thread_would_run) {
  BOOST_CHECK((divide_among_lines({300, 200}, 300, 150) == std::vector{0, 300, 50, 150}));
}

BOOST_AUTO_TEST_CASE(lines_that_are_alike_share_the_waiting) {
  BOOST_CHECK((divide_among_lines({100, 100, 10}, 100) == std::vector{50, 50, 50, 50, 10, 0}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
