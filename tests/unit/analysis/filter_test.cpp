#include "tools/analysis/filter/filter.h"

#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "tests/unit/text_checks.h"
#include "tests/unit/tree_builder.h"
#include "tools/analysis/merge/ranks.h"
#include "tools/analysis/views/common_clock.h"
#include "tools/formats/export/writers.h"
#include "tools/formats/report/report.h"

namespace arcprof::test {
namespace {

struct FilterBench : TreeBuilder {
  // Calls that re-enter a node, as folded recursion has them.
  void call_back(NodeId caller, NodeId callee, std::uint64_t count) {
    tree.calls.push_back({.caller = caller, .callee = callee, .count = count});
  }
};

const analysis::Vertex& vertex(const formats::Results& results, FunctionId function) {
  return results.graph.vertices.at(results.graph.vertex_of[function]);
}

BOOST_FIXTURE_TEST_SUITE(filters, FilterBench)

BOOST_AUTO_TEST_CASE(hidden_time_and_callees_go_to_the_line_of_the_call) {
  const auto main = call(kNone, function("main"), 1, 100);
  const auto sort = call(main, function("_ZSt4sortPi"), 1, 20, 5);
  const auto site = tree.calls[sort].site = location({{"main", "main.c", 4}});
  const auto loop = call(sort, function("_ZSt4loopIiEvv"), 3, 30);
  tree.nodes[loop].self_estimated = true;
  tree.calls[call(loop, function("_Z4lessSs"), 9, 7)].site = location({{"", "algo.h", 9}});

  const formats::Results results = finish({.hide = {"^std::"}});
  BOOST_TEST(formats::folded(results) == "main 145\nmain;[waiting] 5\nmain;less(std::string) 7\n");
  BOOST_TEST(vertex(results, FunctionId{0}).self_estimated);
  BOOST_TEST(results.tree.calls.back().site == site);
  BOOST_TEST(std::ranges::count(results.tree.lines, site, &analysis::Line::location) == 2);
}

BOOST_AUTO_TEST_CASE(a_hidden_functions_sleep_is_not_taken_for_mpi) {
  profile.processes[0].rank = 0;
  const auto main = call(kNone, function("main"), 1, 10);
  call(main, function("MPI_Barrier", kVendor), std::nullopt, 30);
  add(call(main, function("nap"), 1, 500, 500), profile::kLibraryCallWaiting, 500);
  const formats::Results results = finish({.hide = {"nap"}});
  BOOST_TEST(analysis::measure_ranks(results.profile, results.tree).at(0).mpi_ns == 30);
}

BOOST_AUTO_TEST_CASE(a_return_type_around_the_name_does_not_disguise_it) {
  const auto main = call(kNone, function("main"), 1, 1);
  call(main, function("_ZSt8for_eachIPiPFviEET0_T_S3_"), 1, 1);  // it returns a void (*)(int)
  call(main, function("_Z4pickIiEPFPFvcElET_"), 1, 1);  // void (* (*pick<int>(int))(long))(char)
  call(main, function("_Z3rowILi2EERA3_Kiv"), 1, 1);    // int const (&row<2>()) [3]
  BOOST_TEST(has(formats::report(finish({.hide = {"^std::for_each$"}}),
                                 {.tree = true, .sort = formats::SortKey::kName}),
                 " 1 main\n25.00 0.000000001 0.000000001 1 pick<int>(int)\n25.00 0.000000001 "
                 "0.000000001 1 row<2>()\n"));
}

BOOST_AUTO_TEST_CASE(hiding_everything_keeps_the_time) {
  call(call(kNone, function("main"), 1, 100), function("leaf"), 1, 20);
  BOOST_TEST(formats::folded(finish({.hide = {"."}})) == "[hidden] 120\n");
}

BOOST_AUTO_TEST_CASE(a_hidden_function_with_two_callers_in_a_recursion_is_a_warning) {
  const auto a = function("a");
  const auto relay = call(call(call(kNone, a, 1, 1), function("b"), 1, 1), function("relay"), 1, 1);
  const auto inner = call(relay, a, 4, 1);
  BOOST_TEST(finish({.hide = {"relay"}}).warnings.empty());
  call_back(inner, relay, 3);
  const formats::Results results = finish({.hide = {"relay"}});
  BOOST_TEST(has(results.warnings.at(0), "the hidden relay within one recursion"));
  BOOST_TEST(vertex(results, a).calls == 5);
}

BOOST_AUTO_TEST_CASE(focus_keeps_callers_that_are_not_ancestors) {
  const auto a = function("a");
  const auto b = function("b");
  const auto head = call(call(kNone, a, 1, 1), b, 1, 1);
  const auto inner = call(head, a, 4, 1);
  call(head, function("target"), 5, 50);
  call(head, function("other"), 5, 70);
  call_back(inner, head, 4);
  const formats::Results results = finish({.focus = {"target"}});
  BOOST_TEST(formats::folded(results) == "a;b;target 50\n");
  BOOST_TEST(vertex(results, b).calls == 5);
  BOOST_TEST(vertex(results, a).total[kElapsed] == 50);
}

BOOST_AUTO_TEST_CASE(depth_is_no_obstacle) {
  const auto link = function("link");
  NodeId node = call(kNone, link, 1, 0);
  for (int depth = 1; depth < 100'000; ++depth) node = call(node, link, 1, 0);
  call(node, function("leaf"), 1, 5);
  BOOST_TEST(formats::folded(finish({.hide = {"link"}})) == "leaf 5\n");
  const formats::Results results = finish({.focus = {"leaf"}});
  BOOST_TEST(formats::folded(results).size() == 500'007);
  BOOST_TEST(has(formats::report(results, {.tree = true, .top = 500}), "[499] link"));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(tree_and_heading, TreeBuilder)

BOOST_AUTO_TEST_CASE(threads_merge_and_what_is_cut_is_summed) {
  const auto work = function("work");
  const auto hot = function("hot");
  call(call(kNone, work, 1, 0), hot, 2, 300 * kMs);
  const auto second = call(kNone, work, 1, 0);
  call(second, hot, 3, 500 * kMs);
  call(second, function("cold"), 1, 150 * kMs);
  call(second, function("colder"), 1, 50 * kMs);
  BOOST_TEST(has(formats::report(finish(), {.tree = true, .top = 2}),
                 "100.00 1.000 0.000 2 work\n80.00 0.800 0.800 5 hot\n20.00 0.200 (2 more)\n"));
}

BOOST_AUTO_TEST_CASE(the_heading_gives_rank_window_and_snapshot) {
  call(kNone, function("crunch", kVendor), std::nullopt, 1);
  profile::Process& process = profile.processes[0];
  process.host = "node7";
  process.rank = 0;
  process.ranks = 4;
  process.windowed = process.paused = true;
  process.ending = profile::Ending::kSnapshot;
  const std::string text = formats::report(finish(), {});
  BOOST_TEST(has(text, "rank 0 of 4, on node7, snapshot, paused)\n"));
  BOOST_TEST(has(text, "\nWindow: "));
  BOOST_TEST(has(text, "\nCalls: unknown"));
}

BOOST_AUTO_TEST_CASE(a_recorded_wait_is_one_folded_frame) {
  call(kNone, function("[waiting]", kNone), std::nullopt, 9, 9);
  BOOST_TEST(formats::folded(finish()) == "[waiting] 9\n");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(trace_export, TreeBuilder)

BOOST_AUTO_TEST_CASE(a_host_has_one_clock_until_it_reboots) {
  constexpr std::int64_t kHour = 3'600'000'000'000;
  std::vector<profile::Process> processes(4);
  const auto set = [&](Id id, const char* host, std::int64_t wall, std::uint64_t monotonic) {
    processes[id].host = host;
    processes[id].start_unix_ns = kHour + wall;
    processes[id].start_monotonic_ns = monotonic;
  };
  set(0, "a", 0, 500);
  set(1, "a", -9000, 600);  // the wall clock was set back
  set(2, "b", 70, 1);
  set(3, "a", kHour, 5);
  BOOST_TEST(analysis::process_starts(processes) ==
             (std::vector<std::uint64_t>{0, 100, 70, kHour}));
}

BOOST_AUTO_TEST_CASE(rounding_cannot_break_the_nesting_and_losses_are_noted) {
  const auto outer = call(kNone, function("outer"), 1, 1);
  call(outer, function("inner"), 1, 1);
  const profile::ThreadId thread{0};
  const auto root = profile.contexts.add({.thread = thread});
  const auto first =
      profile.contexts.add({.thread = thread, .parent = root, .function = FunctionId{0}});
  const auto second =
      profile.contexts.add({.thread = thread, .parent = first, .function = FunctionId{1}});
  profile.threads[0].has_timeline = true;
  profile.threads[0].dropped_calls = 12;
  // In floating point, 0.1 + 0.2 is more than 0.3.
  profile.timeline = {
      {.caller = root,
       .callee = first,
       .tid = 7,
       .start_ns = 0,
       .end_ns = 300,
       .began_earlier = true},
      {.caller = first, .callee = second, .tid = 7, .start_ns = 100, .end_ns = 300}};
  std::string warnings;
  const std::string text =
      formats::trace(finish(), {.warn = [&](const std::string& each) { warnings += each; }});
  BOOST_TEST(has(text, R"("ts":0.000,"dur":0.300,"args":{"caller":null,"began_earlier":true})"));
  BOOST_TEST(has(text, R"("ts":0.100,"dur":0.199,"args":{"caller":"outer"})"));
  BOOST_TEST(has(text, R"("tid":7,"ts":0.100,"args":{"dropped_calls":12})"));
  BOOST_TEST(has(warnings, "dropped 12 earlier ones"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
