// Times from files that have preemptions, placed waits, probes and steps of the clock.
#include <boost/test/unit_test.hpp>
#include <random>

#include "arcprof/internal/arc_format.h"
#include "arcprof/internal/clock_rate.h"
#include "tests/fuzz/pipeline.h"
#include "tests/unit/file_builder.h"
#include "tools/analysis/tree/build_tree.h"
#include "tools/profile/load/loader.h"
#include "tools/support/error.h"

namespace arcprof::test {
namespace {

double seconds_in(const profile::Profile& profile, const analysis::CallTree& tree,
                  std::string_view name) {
  double ns = 0;
  for (const analysis::NodeId id : tree.nodes.ids()) {
    if (profile.functions[tree.nodes[id].function].name == name)
      ns += tree.self.at(id, profile::kRunning);
  }
  return ns / 1e9;
}

// A loop of a second, whose samples have all met the second of its two equal stages.
struct LoopInStep : FileBuilder {
  static constexpr std::uint64_t kCalls = 400'000;

  LoopInStep() {
    header.flags = format::Header::kRefinedTimes;
    header.sample_hz = 500;
    loop = node(root, function("loop"), kSecond);
    edge(root, loop, 1);
    first_edge = edge(loop, node(loop, function("first")), 0);
    second = node(loop, function("second"));
    second_edge = edge(loop, second, 0);
    slot(first_edge, kCalls);
    slot(second_edge, kCalls);
    sample(second, 250, kSecond);
  }

  void sample(format::Ref at, std::uint64_t count, std::uint64_t ns, std::uint32_t flags = 0) {
    format::Sample raw{};
    raw.node = at;
    raw.count = count;
    raw.weight_ns = ns;
    raw.flags = flags;
    add(raw);
  }

  void probe(format::Ref of, std::uint64_t ticks, std::uint32_t short_samples) {
    format::Probe raw{};
    raw.edge = of;
    raw.calls = 100;
    raw.ticks = raw.calls * ticks;
    raw.squared_ticks = raw.ticks * ticks;
    raw.samples = 100;
    raw.short_samples = short_samples;
    add(raw);
  }

  double running_seconds(std::string_view name) {
    const formats::Results results = run_pipeline(bytes());
    return seconds_in(results.profile, results.tree, name);
  }

  format::Ref loop = 0;
  format::Ref second = 0;
  format::Ref first_edge = 0;
  format::Ref second_edge = 0;
};

BOOST_FIXTURE_TEST_SUITE(refined_times, LoopInStep, *boost::unit_test::tolerance(0.01))

BOOST_AUTO_TEST_CASE(probes_overrule_samples_that_keep_step) {
  probe(first_edge, 1000, 100);
  probe(second_edge, 1000, 100);
  BOOST_TEST(running_seconds("first") == 0.4);
  BOOST_TEST(running_seconds("second") == 0.4);
  BOOST_TEST(running_seconds("loop") == 0.2);
}

// `merge` and `top` read one process after another with the same loader.
BOOST_AUTO_TEST_CASE(probes_say_nothing_of_the_next_process) {
  const MemoryFile without_probes(bytes());
  probe(first_edge, 1000, 100);
  probe(second_edge, 1000, 100);
  profile::Loader loader({});
  loader.add(MemoryFile(bytes()).path());
  BOOST_TEST_REQUIRE(loader.profile().probes.size() == 2U);
  loader.forget_processes();
  loader.add(without_probes.path());
  loader.name_outside();
  const analysis::CallTree tree = analysis::build_call_tree(loader.profile());
  BOOST_TEST(seconds_in(loader.profile(), tree, "second") == 1.0);
}

BOOST_AUTO_TEST_CASE(samples_in_long_calls_overrule_probes) {
  probe(second_edge, 10, 0);
  BOOST_TEST(running_seconds("second") == 1.0);
}

BOOST_AUTO_TEST_CASE(long_calls_get_only_what_the_probed_ones_leave) {
  probe(first_edge, 1000, 0);
  probe(second_edge, 1000, 0);
  BOOST_TEST(running_seconds("first") == 0.4);
  BOOST_TEST(running_seconds("second") == 0.6);
}

BOOST_AUTO_TEST_CASE(probes_that_exceed_their_span_keep_their_proportions) {
  probe(first_edge, 1250, 100);
  probe(second_edge, 2500, 100);
  BOOST_TEST(running_seconds("first") == 1.0 / 3);
  BOOST_TEST(running_seconds("second") == 2.0 / 3);
}

BOOST_AUTO_TEST_CASE(probes_do_not_overrule_a_perf_event) {
  header.perf_samples = 250;
  probe(second_edge, 100, 100);
  BOOST_TEST(running_seconds("second") == 1.0);
}

// The samples weigh two seconds: one in the program, and one in hooks that hide 0.1 s of it.
BOOST_AUTO_TEST_CASE(an_arc_hook_gives_back_a_call_but_no_return) {
  header.call_cost = 2 * 256;
  format::Arc arc{};
  arc.callee = function("light");
  const format::Ref counted = add(arc);
  format::ArcTable table{};
  table.thread = thread;
  add(table, bytes_of(format::ArcCounter{1, kSecond / 10}) + bytes_of(counted));
  sample(second, 250, kSecond, format::Sample::kInArcHook);
  BOOST_TEST(running_seconds("second") == 0.55);
}

BOOST_AUTO_TEST_CASE(a_suspend_leaves_the_rate_alone) {
  format::set_latest_clock(header, {3602 * kSecond, 2 * kSecond});
  BOOST_TEST(header.clock_lead_ns[header.latest] == 3600 * std::int64_t{kSecond});
  BOOST_TEST(running_seconds("second") == 1.0);
}

BOOST_AUTO_TEST_CASE(so_does_a_counter_that_starts_again) {
  format::set_latest_clock(header, {kSecond / 10, 2 * kSecond});
  format::set_latest_clock(header, {kSecond / 10 + kSecond, 3 * kSecond});
  BOOST_TEST(running_seconds("second") == 1.0);
}

// The pipeline checks its own results.
BOOST_AUTO_TEST_CASE(damage_gives_consistent_results_or_a_refusal) {
  probe(first_edge, 1000, 100);
  probe(second_edge, 1000, 50);
  sample(second, 20, kSecond / 10, format::Sample::kInHook);
  sample(loop, 20, kSecond / 10, format::Sample::kInRuntime);
  sample(second, 0, kSecond / 10, format::Sample::kPreempted);
  sample(second, 0, kSecond / 10, format::Sample::kPlacedWait);
  header.call_cost = 256;
  header.interval_cost = std::uint64_t{20} * 256;
  const std::string whole = bytes();
  std::mt19937_64 random(1);
  int opened = 0;
  for (int round = 0; round < 400; ++round) {
    std::string damaged = whole;
    for (int change = 0; change <= round % 8; ++change) {
      const std::size_t at = random() % whole.size() / 4 * 4;
      const auto shift = random() % 32;
      damaged.replace(at, 4, bytes_of(static_cast<std::uint32_t>(random()) >> shift));
    }
    BOOST_TEST_CHECKPOINT("round " << round);
    try {
      run_pipeline(damaged);
      ++opened;
    } catch (const Error& error) {
      BOOST_TEST(*error.what() != '\0');
    }
  }
  BOOST_TEST(opened > 300);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
