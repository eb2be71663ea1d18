#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <sstream>

#include "tests/unit/text_checks.h"
#include "tests/unit/tree_builder.h"
#include "tools/formats/report/report.h"

namespace arcprof::test {
namespace {

struct SummaryFixture : TreeBuilder {
  [[nodiscard]] std::string summary(std::size_t width = 200, std::size_t height = 50) const {
    return formats::report(finish(),
                           {.terminal = {.width = width, .height = height}, .arguments = {"a b"}});
  }

  NodeId own(NodeId parent, const std::string& name, double ms) {
    return call(parent, function(name, kApp, "app.c"), 1, ms * kMs);
  }

  NodeId in_libc(NodeId parent, FunctionId callee, double ms) {
    const NodeId id = call(parent, callee, std::nullopt, ms * kMs);
    tree.nodes[id].self_estimated = true;
    return id;
  }

  FunctionId malloc = function("malloc", kLibc);
  NodeId main = own(kNone, "main", 0);
};

BOOST_FIXTURE_TEST_SUITE(report_summary, SummaryFixture)

BOOST_AUTO_TEST_CASE(the_allocator_is_charged_to_the_caller_of_its_wrapper) {
  const NodeId entry = in_libc(own(own(main, "parse", 0), "xmalloc", 0), malloc, 2);
  in_libc(entry, function("__memmove_avx_unaligned_erms", kLibc), 40);
  own(main, "compute", 58);
  const std::string text = summary();
  BOOST_TEST(has(text, "Findings: 58% is in compute itself.\narcprof annotate compute 'a b'\n"));
  BOOST_TEST(has(text, "\n~42% is in the allocator, mostly under parse."));
  BOOST_TEST(has(text, "arcprof annotate parse 'a b'\n"));
  BOOST_TEST(!has(text, "copying"));
  BOOST_TEST(has(text, "58.0% main > compute\n~42.0% main > parse > xmalloc > malloc\n"));
}

BOOST_AUTO_TEST_CASE(a_cost_with_many_callers_is_charged_to_the_function_above_them) {
  const NodeId load = own(main, "load", 0);
  for (const char* name : {"a", "b", "c"}) in_libc(own(load, name, 0), malloc, 10);
  const NodeId rest = own(main, "rest", 70);
  BOOST_TEST(has(summary(), "~30% is in the allocator, mostly under load."));
  add(rest, kRunning, -70 * kMs);
  BOOST_TEST(has(summary(), "~100% is in the allocator, of which a causes the most, 33%."));
  BOOST_TEST(has(summary(), "arcprof report --bottom-up --focus '^malloc$' 'a b'\n"));
}

BOOST_AUTO_TEST_CASE(many_calls_are_a_finding_only_if_they_are_quick) {
  const NodeId equal = call(call(main, function("find"), 1000, 0), function("equal"), 500000, kMs);
  BOOST_TEST(has(summary(), "each call of find calls it 500 times."));
  add(equal, kRunning, 1000 * kMs);
  BOOST_TEST(!has(summary(), "each call of"));
}

BOOST_AUTO_TEST_CASE(a_function_of_the_program_is_no_system_call) {
  own(main, "read", 100);
  BOOST_TEST(!has(summary(), "system calls"));
}

BOOST_AUTO_TEST_CASE(a_cut_path_holds_every_stack_that_reads_the_same) {
  const FunctionId middle = function("a_function_in_the_middle");
  const FunctionId leaf = function("leaf");
  for (const char* name : {"the_first_of_two_long_callers", "the_other_of_two_long_callers"})
    call(call(own(main, name, 0), middle, 1, 0), leaf, 1, 30 * kMs);
  own(main, "other", 40);
  BOOST_TEST(has(summary(60), "60.0% ... > a_function_in_the_middle > leaf\n40.0% main > other\n"));
}

BOOST_AUTO_TEST_CASE(idle_threads_stay_out_of_the_headline) {
  own(main, "compute", 100);
  add(call(main, function("await_work"), 1, 9000 * kMs, 9000 * kMs), profile::kIdle, 9000 * kMs);
  add(call(main, function("save"), 1, 200 * kMs, 200 * kMs), profile::kInputOutputWaiting,
      200 * kMs);
  BOOST_TEST(has(summary(), "100ms running, 200ms waiting, 9.00s idle\n"));
  BOOST_TEST(has(summary(), "Findings: 200ms is spent waiting in save (I/O).\n"));
  BOOST_TEST(!has(summary(), "await_work"));
  BOOST_TEST(has(formats::report(finish(), {.flat = true}), "name\n200ms I/O 1 app save\n\nFlat"));
}

BOOST_AUTO_TEST_CASE(a_threads_one_wait_of_unknown_kind_is_no_finding) {
  call(main, function("serve"), 1, 9000 * kMs, 8999 * kMs);
  BOOST_TEST(has(summary(), "9.00s is spent waiting in serve.\n"));
  start_process();
  BOOST_TEST(!has(summary(), "is spent waiting"));
}

BOOST_AUTO_TEST_CASE(what_was_recorded_on_request_gets_a_finding) {
  const auto allocations = profile.metrics.declare({"allocations"});
  const auto blame = profile.metrics.declare({"lock-blame", profile::Unit::kNanoseconds});
  add(own(own(main, "parse", 1), "xmalloc", 0), allocations, 500);
  add(own(main, "hold", 1), blame, 30 * kMs);
  BOOST_TEST(has(summary(), "500 allocations, mostly under parse.\narcprof report --heap 'a b'"));
  BOOST_TEST(
      has(summary(), "30.0ms of waiting is due to the holders of locks, mostly under hold."));
}

BOOST_AUTO_TEST_CASE(it_fills_the_screen_and_no_more) {
  for (int i = 0; i < 40; ++i) own(main, "function_" + std::to_string(i), 1);
  for (const char* name : {"malloc", "memcpy", "strlen"})
    in_libc(own(main, std::string("user_of_") + name[1], 0), function(name, kLibc), 20);
  for (const std::size_t height : {24, 30})
    BOOST_TEST(std::ranges::count(summary(80, height), '\n') == height - 1);
}

BOOST_AUTO_TEST_CASE(commands_fit_whatever_the_length_of_the_profiles_name) {
  own(main, "compute", 100);
  for (std::size_t length = 30; length < 90; ++length) {
    std::istringstream lines(formats::report(finish(), {.terminal = {.width = 80, .height = 24},
                                                        .arguments = {std::string(length, 'x')}}));
    for (std::string line; std::getline(lines, line);) BOOST_TEST(line.size() <= 80);
  }
}

BOOST_AUTO_TEST_CASE(a_screen_leaves_out_the_rows_and_columns_that_say_nothing) {
  own(main, "hot", 1000);
  own(main, "cold", 0.01);
  const std::string text = formats::report(finish(), {.flat = true, .terminal = {.width = 200}});
  BOOST_TEST(has(text, "app hot\n(2 more functions with 0.00% of the time"));
  BOOST_TEST(!has(text, "cumul."));
  BOOST_TEST(has(formats::report(finish(), {.flat = true}), "app cold\n"));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(report_parts, TreeBuilder)

BOOST_AUTO_TEST_CASE(bottom_up_divides_self_time_among_the_callers) {
  const FunctionId leaf = function("leaf");
  const NodeId main = call(kNone, function("main"), 1, 0);
  call(call(main, function("often"), 1, 100 * kMs), leaf, 9, 600 * kMs);
  call(call(main, function("seldom"), 1, 0), leaf, 2, 300 * kMs);
  BOOST_TEST(has(formats::report(finish(), {.bottom_up = true}), R"(90.00 0.900 11 leaf
60.00 0.600 9 often
60.00 0.600 9 main
30.00 0.300 2 seldom
30.00 0.300 2 main
10.00 0.100 1 often
10.00 0.100 1 main
)"));
}

BOOST_AUTO_TEST_CASE(a_functions_spread_names_its_busiest_thread) {
  const FunctionId shared = function("shared");
  profile.threads[0].tid = 7;
  call(kNone, shared, 2, 100 * kMs);
  call(kNone, function("alone"), 1, 50 * kMs);
  start_process();
  profile.threads[1].tid = 8;
  call(kNone, shared, 5, 300 * kMs);
  const std::string text = formats::report(finish(), {.threads = true});
  BOOST_TEST(has(text, "name\n2 100ms 200ms 300ms 8 100ms 300ms 2 5 shared\n"));
  BOOST_TEST(!has(text, "alone"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
