#include "tools/analysis/filter/inlined_frames.h"

#include <boost/test/unit_test.hpp>

#include "tests/unit/text_checks.h"
#include "tests/unit/tree_builder.h"
#include "tools/formats/export/writers.h"

namespace arcprof::test {
namespace {

struct InlinedFixture : TreeBuilder {
  void add_line(NodeId node, profile::LocationId place, double ns) {
    tree.line_values.add(tree.lines.add({node, place}), kRunning, ns);
  }

  std::string stacks() {
    formats::Results results = finish();
    analysis::add_inlined_frames(results.profile, results.tree);
    warnings = results.profile.warnings.size();
    return formats::folded({results.profile, results.tree}, {});
  }

  NodeId host = call(kNone, function("host"), 1, 1);
  profile::LocationId in_outer = location({{"outer", "a.h", 2}, {"host", "a.c", 9}});
  profile::LocationId in_inner =
      location({{"inner", "a.h", 7}, {"outer", "a.h", 3}, {"host", "a.c", 9}});
  std::size_t warnings = 0;
};

BOOST_FIXTURE_TEST_SUITE(inlined_frames, InlinedFixture)

BOOST_AUTO_TEST_CASE(lines_and_callees_move_to_the_innermost_inlined_function) {
  tree.calls[call(host, function("callee"), 5, 4000)].site = in_inner;
  add_line(host, in_outer, 20);
  add_line(host, in_inner, 300);
  BOOST_TEST(stacks() == R"(host 1
host;outer (inlined) 20
host;outer (inlined);inner (inlined) 300
host;outer (inlined);inner (inlined);callee 4000
)");
  BOOST_TEST(warnings == 0);
}

BOOST_AUTO_TEST_CASE(a_shared_callee_stays_above_what_its_calls_do_not_share) {
  const NodeId callee = call(host, function("callee"), 5, 4000);
  tree.calls[callee].site = in_inner;
  tree.calls.push_back({.caller = host, .callee = callee, .site = in_outer, .count = 1});
  BOOST_TEST(stacks() == "host 1\nhost;outer (inlined);callee 4000\n");
  BOOST_TEST(warnings == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
