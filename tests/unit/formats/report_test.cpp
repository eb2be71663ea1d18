#include "tools/formats/report/report.h"

#include <boost/test/unit_test.hpp>

#include "tests/unit/text_checks.h"
#include "tests/unit/tree_builder.h"
#include "tools/formats/common/text.h"

namespace arcprof::test {
namespace {

using formats::report;

formats::Measure seconds_of(double whole_ns) {
  return {kRunning, profile::Metrics()[kRunning], whole_ns};
}

BOOST_AUTO_TEST_SUITE(text)

BOOST_AUTO_TEST_CASE(durations_have_three_digits) {
  BOOST_TEST(formats::duration(0) == "0");
  BOOST_TEST(formats::duration(4.2) == "4.20ns");
  BOOST_TEST(formats::duration(999.7) == "1.00us");
  BOOST_TEST(formats::duration(99.99e6) == "100ms");
  BOOST_TEST(formats::duration(7200e9) == "7200s");
}

BOOST_AUTO_TEST_CASE(seconds_suit_the_length_of_the_run) {
  BOOST_TEST(seconds_of(2e6).plain(15e3) == "0.000015");
  BOOST_TEST(seconds_of(7200e9).plain(3600e9) == "3600.00");
  BOOST_TEST(seconds_of(1e9).plain(-1e-7) == "0.000");
}

BOOST_AUTO_TEST_CASE(only_valid_and_harmless_characters_are_printed) {
  BOOST_TEST(formats::printable("größe<€>") == "größe<€>");
  BOOST_TEST(formats::printable("a\n\x1b[2J\x7f") == R"(a\x0a\x1b[2J\x7f)");
  BOOST_TEST(formats::printable("\xc2\x9b") == R"(\xc2\x9b)");          // a control character
  BOOST_TEST(formats::printable("\xc0\xaf") == R"(\xc0\xaf)");          // overlong
  BOOST_TEST(formats::printable("\xed\xa0\x80") == R"(\xed\xa0\x80)");  // a surrogate
  BOOST_TEST(formats::printable("\xe2\x82") == R"(\xe2\x82)");          // cut short
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(terminal_report, TreeBuilder)

BOOST_AUTO_TEST_CASE(the_heading_gives_method_overhead_and_warnings) {
  call(kNone, function("main"), 1, 30 * kMs, 10 * kMs);
  profile.processes[0].clock = profile::Clock::kMonotonic;
  profile.processes[0].timer_samples = 12;
  tree.overhead_ns[0] = 4 * kMs;
  profile.warnings.emplace_back("Two\nlines.");
  const std::string text = report(finish(), {});
  BOOST_TEST(has(text, "mode auto, monotonic clock, 12 samples"));
  BOOST_TEST(has(text, "20.0ms running, 10.0ms waiting"));
  BOOST_TEST(has(text, "\nOverhead: 4.00ms"));
  BOOST_TEST(has(text, "Warning: Two\\x0alines.\n"));
}

BOOST_AUTO_TEST_CASE(waiting_does_not_bury_the_hot_spot) {
  const auto idle = call(kNone, function("idle"), 1, 9000 * kMs, 8999 * kMs);
  tree.calls[idle].slowest_ns = 9000 * kMs;
  tree.calls[idle].slowest_at_ns = 2 * kMs;
  call(kNone, function("hot", kLibrary), 10, 99 * kMs);
  const std::string text = report(finish(), {.flat = true, .top = 1});
  BOOST_TEST(has(text, "99.00 0.0990 0.0990 10 9.90ms 9.90ms libfoo.so hot\n(1 more function"));
  BOOST_TEST(has(text, "9.00s 1 9.00s 2.00ms app idle\n"));
}

BOOST_AUTO_TEST_CASE(doubtful_figures_are_marked) {
  const auto tiny = call(kNone, function("tiny"), 1000, 5000);
  tree.nodes[tiny].short_calls = 1000;
  tree.nodes[call(tiny, function("malloc", kLibc), std::nullopt, 95000)].self_estimated = true;
  const std::string text = report(finish(), {.flat = true});
  BOOST_TEST(has(text, " ~0.0000950 ? libc.so.6 malloc\n"));
  BOOST_TEST(has(text, " !0.0000050 1000 !5.00ns"));
  BOOST_TEST(has(text, "~ estimated from samples ? not counted ! calls too short"));
}

BOOST_AUTO_TEST_CASE(only_a_hot_library_of_the_users_should_be_rebuilt) {
  const auto main = call(kNone, function("main"), 1, 40);
  call(main, function("malloc", kLibc), std::nullopt, 30);
  const auto vendor = call(main, function("crunch", kVendor), std::nullopt, 30);
  BOOST_TEST(has(report(finish(), {}), "libvendor.so takes 30% and is not instrumented"));
  add(vendor, kRunning, -29);
  const std::string text = report(finish(), {});
  BOOST_TEST(!has(text, "rebuild"));
  BOOST_TEST(has(text, "libc.so.6 takes 42%. Its heaviest caller is\nmain."));
}

BOOST_AUTO_TEST_CASE(the_call_graph_has_gprofs_layout) {
  const auto even = function("even");
  const auto outer = call(call(kNone, function("main"), 1, 100 * kMs), even, 2, 200 * kMs);
  const auto odd = call(outer, function("odd", kLibrary), 5, 300 * kMs);
  call(odd, even, 3, 150 * kMs);
  call(odd, function("malloc", kLibc), std::nullopt, 250 * kMs);
  BOOST_TEST(has(report(finish(), {.graph = true}), R"(index % time self children called name
<spontaneous>
[1] 100.0 0.100 0.900 1 main [1]
0.350 0.550 2/5 even <cycle 1> [3]
-----------------------------------------------
[2] 90.0 0.650 0.250 2+8 <cycle 1 as a whole> [2]
0.350 0.550 5 even <cycle 1> [3]
0.300 0.400 5 odd@libfoo.so <cycle 1> [4]
-----------------------------------------------
3/5 odd@libfoo.so <cycle 1> [4]
0.350 0.550 2/5 main [1]
[3] 90.0 0.350 0.550 5 even <cycle 1> [3]
0.300 0.400 5/5 odd@libfoo.so <cycle 1> [4]
-----------------------------------------------
0.300 0.400 5/5 even <cycle 1> [3]
[4] 70.0 0.300 0.400 5 odd@libfoo.so <cycle 1> [4]
0.250 0.000 ? malloc@libc.so.6 (5)
3/5 even <cycle 1> [3]
-----------------------------------------------
0.250 0.000 ? odd@libfoo.so <cycle 1> (4)
[5] 25.0 0.250 0.000 malloc@libc.so.6 [5]
-----------------------------------------------
)"
                                                    "\f\n"));
}

BOOST_AUTO_TEST_CASE(a_function_cut_by_top_has_its_index_in_parentheses) {
  call(call(kNone, function("main"), 1, 500 * kMs), function("leaf"), 2, 500 * kMs);
  const std::string text = report(finish(), {.graph = true, .top = 1});
  BOOST_TEST(has(text, "2/2 leaf (2)\n"));
  BOOST_TEST(!has(text, "[2]"));
}

BOOST_AUTO_TEST_CASE(a_long_path_with_a_late_blank_keeps_its_program) {
  call(kNone, function("main"), 1, 1);
  profile.processes[0].program = "/" + std::string(210, 'x') + "/my files/tool";
  BOOST_TEST(
      has(report(finish(), {.terminal = {.width = 80, .height = 24}}), "Program: tool (pid"));
  BOOST_TEST(has(report(finish(), {}), "x/my files/tool (pid"));
}

BOOST_AUTO_TEST_CASE(ranks_sort_by_waiting) {
  const auto busy = function("busy");
  const auto sleepy = function("sleepy");
  for (const std::uint32_t rank : {0U, 1U}) {
    (rank == 0 ? profile.processes[0] : start_process()).rank = rank;
    call(kNone, busy, 1, 900 * kMs);
    call(kNone, sleepy, 1, 100 * kMs, 90 * kMs);
  }
  const std::string text =
      report(finish(), {.ranks = true, .top = 1, .sort = formats::SortKey::kWait});
  BOOST_TEST(has(text, " 90.0ms app sleepy\n(1 more function)"));
}

BOOST_AUTO_TEST_CASE(preemption_has_a_line_in_the_heading_and_none_among_the_waits) {
  profile.processes[0].metrics = {"blocked", "preempted"};
  add(call(kNone, function("compute"), 1, 900 * kMs, 400 * kMs), profile::kPreempted, 400 * kMs);
  add(call(kNone, function("nap"), 1, 100 * kMs, 100 * kMs), profile::kBlocked, 100 * kMs);
  const std::string text = report(finish(), {.flat = true});
  BOOST_TEST(has(text, "\nPreempted: 400ms of the waiting"));
  BOOST_TEST(has(text, "blocked calls object name\n100ms 1 app nap\n\nFlat profile:"));
}

BOOST_AUTO_TEST_CASE(an_empty_profile_says_so) {
  BOOST_TEST(has(report(finish(), {}), "No function was recorded."));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
