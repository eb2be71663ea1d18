#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <string>

#include "tools/analysis/tree/build_tree.h"
#include "tools/analysis/tree/confidence.h"

namespace arcprof::test {
namespace {

using analysis::CallTree;
using analysis::Node;
using analysis::NodeId;
using profile::ContextId;
using profile::FunctionId;
using profile::kNone;
using profile::LocationId;

constexpr double kMs = 1e6;
constexpr ContextId kRoot{0};

// A node or a line, with its times by name.
struct Times : Node {
  double self_ns = 0;
  double wait_ns = 0;
  double total_ns = 0;
  double total_wait_ns = 0;
};

// Builds one thread's measurements. Its methods name contexts by their ids.
struct ProfileBuilder {
  ProfileBuilder() {
    profile.processes.emplace_back().sample_hz = 1000;
    profile.threads.emplace_back().process = profile.processes.last_id();
    profile.threads[0].root = context(kNone, kNone, 0);
    profile.outside = function(false);
  }

  FunctionId function(bool instrumented = true) {
    profile.functions.emplace_back().instrumented = instrumented;
    return profile.functions.last_id();
  }

  ContextId context(ContextId parent, FunctionId function, double measured_ns) {
    profile.contexts.push_back({.thread = profile::ThreadId{0},
                                .parent = parent,
                                .function = function,
                                .measured_ns = measured_ns});
    return profile.contexts.last_id();
  }

  profile::Edge& edge(ContextId caller, ContextId callee, std::uint64_t calls,
                      double duration_ns = 0) {
    return profile.edges.emplace_back(profile::Edge{
        .caller = caller, .callee = callee, .calls = calls, .duration_ns = duration_ns});
  }

  // Adds a context, of a new function unless one is given, and the timed calls to it.
  ContextId call(ContextId caller, std::uint64_t calls, double measured_ns,
                 FunctionId callee = kNone) {
    const auto id = context(caller, callee != kNone ? callee : function(), measured_ns);
    edge(caller, id, calls, measured_ns);
    return id;
  }

  void count(ContextId callee, std::uint64_t calls) {
    edge(profile.contexts[callee].parent, callee, calls).timed = false;
  }

  ContextId system_site(ContextId parent, double measured_ns, double wait_ns) {
    const auto id = context(parent, kNone, measured_ns);
    profile.contexts[id].system_site = true;
    profile.contexts[id].wait_ns = wait_ns;
    return id;
  }

  profile::Sample& sample(ContextId context, std::uint64_t count) {
    profile::Sample& added = profile.samples.emplace_back();
    added.context = context;
    added.count = count;
    added.weight_ns = static_cast<double>(count) * kMs;
    return added;
  }

  [[nodiscard]] FunctionId function_of(ContextId context) const {
    return profile.contexts[context].function;
  }

  [[nodiscard]] Times times_of(NodeId id) const {
    return {tree.nodes.at(id), tree.self.at(id, profile::kElapsed),
            tree.self.at(id, profile::kWaiting), tree.total.at(id, profile::kElapsed),
            tree.total.at(id, profile::kWaiting)};
  }

  // Also checks what must hold of every result.
  void attribute() {
    tree = analysis::build_call_tree(profile);
    profile.warnings.clear();
    analysis::warn_of_few_samples(profile, analysis::count_samples(profile), tree);
    double measured_ns = profile.threads[0].overhead_ns;
    for (const profile::Context& context : profile.contexts) measured_ns += context.measured_ns;
    double shared_ns = tree.overhead_ns[0];
    for (const NodeId id : tree.nodes.ids()) {
      const Times node = times_of(id);
      BOOST_TEST((node.wait_ns >= 0 && node.self_ns >= node.wait_ns));
      shared_ns += node.self_ns;
    }
    BOOST_TEST(std::abs(shared_ns - measured_ns) < 1e-3);
  }

  // Contexts that have a function become the first nodes, in order.
  [[nodiscard]] NodeId node_id(ContextId context) const {
    return NodeId(
        std::count_if(profile.contexts.begin(), profile.contexts.begin() + context,
                      [](const profile::Context& each) { return each.function != kNone; }));
  }

  [[nodiscard]] Times node(ContextId context) const { return times_of(node_id(context)); }

  [[nodiscard]] Times node_of_function(FunctionId function) const {
    const auto found = std::ranges::find(tree.nodes, function, &Node::function);
    BOOST_REQUIRE(found != tree.nodes.end());
    return times_of(NodeId(found - tree.nodes.begin()));
  }

  [[nodiscard]] const analysis::Call& calls(ContextId caller, ContextId callee,
                                            LocationId site = kNone) const {
    const auto found = std::ranges::find_if(tree.calls, [&](const analysis::Call& each) {
      return each.caller == node_id(caller) && each.callee == node_id(callee) && each.site == site;
    });
    BOOST_REQUIRE(found != tree.calls.end());
    return *found;
  }

  [[nodiscard]] Times line(std::size_t location) const {
    const auto found =
        std::ranges::find(tree.lines, LocationId(location), &analysis::Line::location);
    BOOST_REQUIRE(found != tree.lines.end());
    const profile::Values values = tree.line_values[analysis::LineId(found - tree.lines.begin())];
    return {{}, values[profile::kElapsed], values[profile::kWaiting]};
  }

  [[nodiscard]] bool warns(const std::string& words) const {
    return std::ranges::any_of(profile.warnings, [&](const profile::Warning& warning) {
      return warning.text.find(words) != std::string::npos;
    });
  }

  profile::Profile profile;
  CallTree tree;
};

BOOST_FIXTURE_TEST_SUITE(attribution, ProfileBuilder, *boost::unit_test::tolerance(1e-9))

BOOST_AUTO_TEST_CASE(samples_move_no_time_between_timed_contexts) {
  const auto outer = call(kRoot, 1, 100);
  const auto inner = call(outer, 2, 900);
  sample(outer, 50);
  attribute();
  BOOST_TEST(node(outer).self_ns == 100.0);
  BOOST_TEST(node(outer).total_ns == 1000.0);
  BOOST_TEST(node(inner).self_ns == 900.0);
  BOOST_TEST(!(node(outer).self_estimated || node(inner).total_estimated));
  BOOST_TEST(profile.warnings.empty());
}

BOOST_AUTO_TEST_CASE(samples_share_out_a_region_and_nothing_beyond) {
  const auto outer = call(kRoot, 1, 990);
  const auto quick = call(outer, 10, 10);
  const auto slow = call(quick, 1, 5000);
  count(quick, 1000);
  sample(outer, 25);
  sample(quick, 75);
  attribute();
  BOOST_TEST(node(outer).self_ns == 250.0);
  BOOST_TEST(node(quick).self_ns == 750.0);
  BOOST_TEST(node(slow).self_ns == 5000.0);
  BOOST_TEST(node(outer).total_ns == 6000.0);
  BOOST_TEST((node(outer).self_estimated && !node(outer).total_estimated));
  BOOST_TEST((node(quick).total_estimated && !node(slow).self_estimated));
  BOOST_TEST(profile.warnings.empty());
}

BOOST_AUTO_TEST_CASE(time_that_no_sample_stands_for_was_the_kernels) {
  const ContextId main = call(kRoot, 1, 1000 * kMs);
  const ContextId faulting = call(main, 1, 0);
  const ContextId computing = call(main, 1, 0);
  count(faulting, 100);
  count(computing, 100);
  sample(faulting, 200).in_kernel = true;
  sample(computing, 380);
  profile.processes[0].perf_samples = 380;
  attribute();
  BOOST_TEST(node(computing).self_ns == 400 * kMs);

  // Then any code may have run unseen.
  profile.threads[0].unsampled = true;
  attribute();
  BOOST_TEST(node(computing).self_ns == 1000 * kMs * 380 / 580);
}

BOOST_AUTO_TEST_CASE(a_sample_in_a_prologue_belongs_to_the_callee) {
  const auto outer = call(kRoot, 1, 1000);
  const auto quick = call(outer, 1, 0);
  count(quick, 1000);
  sample(outer, 1);
  sample(outer, 3).callee = quick;
  attribute();
  BOOST_TEST(node(quick).self_ns == 750.0);
  BOOST_TEST(warns("it has 4 samples"));
}

BOOST_AUTO_TEST_CASE(without_samples_untimed_calls_cost_what_the_timed_ones_did) {
  const auto outer = call(kRoot, 1, 980);
  const auto quick = call(outer, 10, 20);
  count(quick, 290);
  profile.processes[0].sample_hz = 0;
  attribute();
  BOOST_TEST(node(quick).self_ns == 600.0);
  BOOST_TEST(node(outer).self_ns == 400.0);
  BOOST_TEST(warns("Sampling was off"));
}

BOOST_AUTO_TEST_CASE(guesses_never_exceed_the_measured_time) {
  const auto outer = call(kRoot, 1, 960);
  const auto one = call(outer, 1, 10);
  const auto other = call(outer, 1, 30);
  count(one, 999);
  count(other, 999);
  attribute();
  BOOST_TEST(node(one).self_ns == 250.0);
  BOOST_TEST(node(other).self_ns == 750.0);
}

BOOST_AUTO_TEST_CASE(the_calibrated_cost_is_taken_out_but_leaves_nothing_negative) {
  profile.processes[0].interval_cost_ns = 10;
  profile.threads[0].overhead_ns = 7;
  const auto outer = call(kRoot, 1, 5000);
  const auto tiny = call(outer, 100, 800);
  profile.contexts[outer].intervals = 101;
  profile.contexts[tiny].intervals = 100;
  attribute();
  BOOST_TEST(node(outer).self_ns == 3990.0);
  BOOST_TEST(node(tiny).self_ns == 0.0);
  BOOST_TEST(tree.overhead_ns[0] == 7.0 + 1010 + 800);
  BOOST_TEST((node(tiny).below_resolution() && !node(outer).below_resolution()));
}

BOOST_AUTO_TEST_CASE(many_samples_of_the_runtime_replace_the_calibration) {
  profile.processes[0].interval_cost_ns = 10;
  const auto few = call(kRoot, 1, 1000);
  const auto many = call(kRoot, 1, 1000);
  profile.contexts[few].intervals = profile.contexts[many].intervals = 10;
  sample(few, 1);
  sample(few, 1).in_runtime = true;
  sample(many, 600);
  sample(many, 400).in_runtime = true;
  attribute();
  BOOST_TEST(node(few).self_ns == 900.0);
  BOOST_TEST(node(many).self_ns == 600.0);
}

BOOST_AUTO_TEST_CASE(samples_in_hooks_are_partly_overhead) {
  const auto only = call(kRoot, 1, 1000);
  sample(only, 50);
  sample(only, 50).in_hook = true;
  attribute();
  BOOST_TEST(node(only).self_ns >= 500.0);
  BOOST_TEST(node(only).self_ns < 1000.0);
}

BOOST_AUTO_TEST_CASE(uninstrumented_frames_hang_below_their_caller) {
  const auto caller = call(kRoot, 1, 1000);
  const auto middle = function(false);
  const auto leaf = function(false);
  sample(caller, 2).location = LocationId{1};
  sample(caller, 1).below = {{middle, LocationId{2}}};
  sample(caller, 7).below = {{middle, LocationId{3}}, {leaf, LocationId{4}}};
  attribute();
  BOOST_TEST(line(1).self_ns == 200.0);
  BOOST_TEST(line(2).self_ns == 100.0);
  BOOST_TEST(line(4).self_ns == 700.0);
  BOOST_TEST(node_of_function(middle).parent == node_id(caller));
  BOOST_TEST(node_of_function(middle).total_ns == 800.0);
  BOOST_TEST(node_of_function(leaf).total_estimated);
  BOOST_TEST((node(caller).self_estimated && !node(caller).total_estimated));
  BOOST_TEST(warns("too short"));
}

BOOST_AUTO_TEST_CASE(a_stray_sample_in_a_timed_run_needs_no_warning) {
  const auto outer = call(kRoot, 1, 10);
  call(outer, 1, 1000);
  sample(outer, 1).below = {{function(false)}};
  attribute();
  BOOST_TEST(profile.warnings.empty());
}

BOOST_AUTO_TEST_CASE(time_at_the_root_is_outside_instrumented_code) {
  profile.contexts[kRoot].measured_ns = 300;
  profile.contexts[kRoot].wait_ns = 100;
  attribute();
  BOOST_TEST(node_of_function(profile.outside).self_ns == 300.0);
  BOOST_TEST(node_of_function(profile.outside).wait_ns == 100.0);
}

BOOST_AUTO_TEST_CASE(a_wait_is_not_shared_by_samples) {
  const auto outer = call(kRoot, 1, 1000);
  const auto quick = call(outer, 1, 0);
  count(quick, 1000);
  profile.contexts[outer].wait_ns = 600;
  sample(quick, 10);
  attribute();
  BOOST_TEST(node(quick).self_ns == 400.0);
  BOOST_TEST(node(quick).wait_ns == 0.0);
  BOOST_TEST(node(outer).wait_ns == 600.0);
}

BOOST_AUTO_TEST_CASE(an_untimed_function_keeps_the_wait_at_its_system_call) {
  const auto outer = call(kRoot, 1, 1000);
  const auto quick = call(outer, 1, 0);
  count(quick, 1000);
  edge(quick, system_site(quick, 9000, 8900), 0, 9000).site = LocationId{5};
  profile.edges.back().wait_ns = 8900;
  sample(outer, 10);
  attribute();
  BOOST_TEST(node(quick).self_ns == 9000.0);
  BOOST_TEST(node(quick).wait_ns == 8900.0);
  BOOST_TEST(line(5).wait_ns == 8900.0);
  BOOST_TEST(node(outer).wait_ns == 0.0);
  BOOST_TEST(node(outer).total_wait_ns == 8900.0);
}

BOOST_AUTO_TEST_CASE(a_busy_system_call_takes_no_share_of_anothers_wait) {
  const auto only = call(kRoot, 1, 0);
  const auto site = system_site(only, 2000, 1000);
  edge(only, site, 0, 1000).site = LocationId{1};
  edge(only, site, 0, 1000).site = LocationId{2};
  profile.edges.back().wait_ns = 1000;
  attribute();
  BOOST_TEST(line(1).self_ns > 995.0);
  BOOST_TEST(line(1).wait_ns < 5.0);
  BOOST_TEST(line(2).wait_ns > 995.0);
}

BOOST_AUTO_TEST_CASE(a_wait_is_at_most_the_measured_time) {
  const auto only = call(kRoot, 1, 1000);
  profile.contexts[only].wait_ns = 1200;
  attribute();
  BOOST_TEST(node(only).wait_ns == 1000.0);
}

BOOST_AUTO_TEST_CASE(call_sites_share_a_total_by_duration_not_by_count) {
  const auto caller = call(kRoot, 1, 0);
  const auto work = context(caller, function(), 1000);
  edge(caller, work, 99, 110).site = LocationId{1};
  edge(caller, work, 1, 990).site = LocationId{2};
  attribute();
  BOOST_TEST(calls(caller, work, LocationId{1}).weight_ns == 100.0);
  BOOST_TEST(calls(caller, work, LocationId{2}).weight_ns == 900.0);
}

BOOST_AUTO_TEST_CASE(only_the_outermost_activation_carries_a_total) {
  const auto ping = call(kRoot, 1, 100);
  const auto pong = call(ping, 5, 200);
  const auto again = call(pong, 4, 400, function_of(ping));
  edge(again, pong, 4, 5000);
  attribute();
  BOOST_TEST((node(ping).outermost() && node(pong).outermost() && !node(again).outermost()));
  BOOST_TEST(node(ping).total_ns == 700.0);
  BOOST_TEST(calls(ping, pong).weight_ns == 600.0);
  BOOST_TEST(calls(pong, again).weight_ns == 0.0);
  BOOST_TEST(calls(again, pong).weight_ns == 0.0);
}

BOOST_AUTO_TEST_CASE(totals_above_a_shared_context_are_estimates) {
  const auto first = call(kRoot, 1, 10);
  const auto second = call(kRoot, 1, 10);
  const auto apart = call(kRoot, 1, 10);
  const auto shared = call(first, 3, 1000);
  profile.contexts[shared].overflow = true;
  edge(second, shared, 1);
  attribute();
  BOOST_TEST(node(shared).self_ns == 1000.0);
  BOOST_TEST(calls(first, shared).weight_ns + calls(second, shared).weight_ns == 1000.0);
  BOOST_TEST((node(first).total_estimated && node(second).total_estimated));
  BOOST_TEST(!node(apart).total_estimated);
}

BOOST_AUTO_TEST_CASE(a_slowest_call_stands_only_if_no_untimed_one_can_be_slower) {
  for (const double untimed_ns : {1 * kMs, 200 * kMs}) {
    const auto timed_caller = call(kRoot, 1, 0);
    const auto timed = call(timed_caller, 1, 100 * kMs);
    profile.edges.back().slowest_ns = 100 * kMs;
    profile.edges.back().slowest_at_ns = 7;
    const auto untimed = call(call(kRoot, 1, untimed_ns), 1, 0, function_of(timed));
    count(untimed, 1000);
    sample(untimed, 1);
    attribute();
    const bool stands = untimed_ns < 100 * kMs;
    BOOST_TEST(calls(timed_caller, timed).slowest_ns == 100 * kMs);
    BOOST_TEST(calls(timed_caller, timed).slowest_at_ns == 7.0);
    BOOST_TEST(calls(timed_caller, timed).slowest_is_bound == !stands);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
