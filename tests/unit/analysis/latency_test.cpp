#include "tools/analysis/views/latency.h"

#include <boost/test/unit_test.hpp>

#include "arcprof/internal/latency_format.h"
#include "tests/unit/tree_builder.h"
#include "tools/analysis/tree/sampled_durations.h"
#include "tools/formats/report/latency_report.h"

namespace arcprof::test {
namespace {

// main calls write, which calls throttle.
struct Writes : TreeBuilder {
  // Call it once the durations are in.
  analysis::LatencySummary summarize(std::uint64_t calls, double total_ns = 1e12,
                                     const analysis::Filter& filter = {}) {
    tree.nodes.clear();
    tree.calls.clear();
    tree.lines.clear();
    tree.line_values = {};
    call(call(call(kNone, top, 1, 0), write, calls, total_ns), throttle, 1, 0);
    latency.calls = static_cast<double>(calls);
    tree.latencies = {latency};
    formats::Results results = finish(filter);
    analysis::limit_sampled_durations(results.tree);
    const analysis::LatencySummary summary =
        analysis::summarize_latency(results.profile, results.tree, results.graph)
            .at(results.graph.vertex_of[write]);
    text = formats::latency_report(results, summary, analysis::NameLength::kShort, {});
    return summary;
  }

  [[nodiscard]] std::string verdict() const { return text.substr(text.rfind("\n\n") + 2); }

  FunctionId top = function("main");
  FunctionId write = function("write");
  FunctionId throttle = function("throttle");
  profile::Latency latency{.thread = profile::ThreadId(0), .function = write};
  std::string text;
};

BOOST_FIXTURE_TEST_SUITE(latency_of_calls, Writes)

BOOST_AUTO_TEST_CASE(both_kinds_of_bucket_together_are_within_five_percent) {
  for (const double ticks_per_ns : {1.0, 2.1, 3.7}) {
    for (std::uint64_t ticks = 200; ticks < std::uint64_t{1} << 50; ticks += ticks / 37) {
      const std::uint32_t bucket = format::bucket_of(ticks, format::kBucketBits);
      profile::Histogram histogram;
      histogram.add(
          static_cast<double>(format::bucket_middle(bucket, format::kBucketBits)) / ticks_per_ns,
          1);
      const double ratio = histogram.at_rank(1) * ticks_per_ns / static_cast<double>(ticks);
      BOOST_TEST_REQUIRE(std::abs(ratio - 1) < 0.05);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_percentile_is_the_call_at_its_rank) {
  for (const auto& [ns, calls] : {std::pair(10, 500), {20, 400}, {30, 90}, {40, 9}, {50, 1}})
    latency.timed.add(ns, calls);
  const analysis::LatencySummary summary = summarize(1000);
  BOOST_TEST(summary.percentile(0.5).value_or(0) == 10);
  BOOST_TEST(summary.percentile(0.9).value_or(0) == 20);
  BOOST_TEST(summary.percentile(0.99).value_or(0) == 30);
  BOOST_TEST(summary.percentile(0.999).value_or(0) == 40);
  BOOST_TEST(summary.max_ns == 50);
}

BOOST_AUTO_TEST_CASE(untimed_calls_need_a_sample_that_stands_for_most) {
  latency.timed.add(10, 30);
  latency.timed.add(100, 1000);
  latency.drawn_calls = 1000;
  latency.estimated.add(100, 50'000);
  BOOST_TEST(!summarize(101'030).has_distribution());
  latency.estimated.add(100, 40'000);
  const analysis::LatencySummary summary = summarize(101'030);
  BOOST_TEST(summary.histogram.calls() == 101'030, boost::test_tools::tolerance(1e-9));
  BOOST_TEST(summary.percentile(0.99).value_or(0) == 100);
  BOOST_TEST(!summary.percentile(0.999));  // one drawn call would decide it
}

BOOST_AUTO_TEST_CASE(a_few_unknown_calls_hide_only_what_they_could_change) {
  latency.timed.add(100, 900);
  latency.timed.add(1000, 80);
  const analysis::LatencySummary summary = summarize(1000);
  BOOST_TEST(summary.percentile(0.5).value_or(0) == 100);
  BOOST_TEST(!summary.percentile(0.91));
  BOOST_TEST(!summary.percentile(0.99));
}

BOOST_AUTO_TEST_CASE(a_sample_stands_for_no_more_time_than_there_was) {
  latency.timed.add(5000, 100);
  latency.drawn_calls = 100;
  latency.estimated.add(5000, 100'000);
  BOOST_TEST(summarize(100'100, 500 * kMs).has_distribution());
  BOOST_TEST(!summarize(100'100, 100 * kMs).has_distribution());
}

BOOST_AUTO_TEST_CASE(the_verdict_names_where_the_extra_time_went) {
  latency.timed.add(100'000, 9800);
  latency.timed.add(1'100'000, 200);
  latency.band(66).parts = {{write, top, 1}};
  latency.band(80).parts = {{write, top, 140}, {throttle, write, 0, 960, 0, profile::kSleeping}};
  summarize(10'000);
  BOOST_TEST(verdict() ==
             "Calls above p99 spend 96% of their extra time blocked in a sleep in throttle.\n");
  summarize(10'000, 1e12, {.hide = {"throttle"}});
  BOOST_TEST(verdict().ends_with("blocked in a sleep in write itself.\n"));
}

BOOST_AUTO_TEST_CASE(a_stall_that_the_sample_missed_decides_the_verdict) {
  latency.timed.add(100, 1000);
  latency.drawn_calls = 1000;
  latency.estimated.add(100, 999'000);
  latency.keep_if_slow({.duration_ns = 100 * kMs,
                        .caller = top,
                        .is_lower_bound = true,
                        .parts = {{throttle, write, 0, 100 * kMs}}});
  BOOST_TEST(summarize(1'000'000).max_ns == 100 * kMs);
  BOOST_TEST(verdict() == "The slowest call spends 100% of its extra time blocked in throttle.\n");
  BOOST_TEST(text.find(">=100ms") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(bins_hold_every_call_and_leave_no_gap) {
  for (const double ns : {0.0, 3.0, 950.0, 2e6, 4e11}) latency.timed.add(ns, 2);
  for (const std::size_t most : {2, 8, 20, 200}) {
    const auto bins = analysis::bin_durations(latency.timed, most);
    double calls = 0;
    double end_ns = 0;
    for (const analysis::DurationBin& bin : bins) {
      BOOST_TEST(std::exchange(end_ns, bin.to_ns) == bin.from_ns);
      calls += bin.calls;
    }
    BOOST_TEST((calls == 10 && bins.size() <= most));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
