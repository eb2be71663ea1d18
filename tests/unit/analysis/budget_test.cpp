#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/fuzz/pipeline.h"
#include "tools/analysis/budget/findings.h"
#include "tools/formats/common/text.h"
#include "tools/support/error.h"
#include "tools/support/mapped_file.h"

namespace arcprof::test {
namespace {

struct StoredBudget {
  const std::string text{profile::MappedFile(ARCPROF_SAMPLES "/budget.txt").bytes()};
  const formats::Results results =
      run_pipeline(profile::MappedFile(ARCPROF_SAMPLES "/version-3-heap.arcprof").bytes());

  [[nodiscard]] analysis::Finding check(const analysis::Rule& rule) const {
    return analysis::check_rule(rule, results.profile, results.tree, results.graph,
                                formats::printable_names(results, analysis::NameLength::kShort));
  }
};

BOOST_FIXTURE_TEST_SUITE(budget, StoredBudget)

BOOST_AUTO_TEST_CASE(a_stored_heap_profile_keeps_its_figures) {
  const std::vector<analysis::Rule> rules = analysis::parse_budget(text, "budget");
  BOOST_TEST_REQUIRE(rules.size() == 5U);
  BOOST_TEST(check(rules[0]).value == 1);
  BOOST_TEST(check(rules[1]).value == 500);
  BOOST_TEST(check(rules[2]).value == 1304);
  for (const analysis::Rule& rule : rules) BOOST_TEST(check(rule).is_broken == (rule.line == 2));
  BOOST_TEST(check({.metric = "allocations"}).value == 20'502, boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(seeded_damage_gives_findings_or_an_error) {
  std::mt19937 random(1);
  int judged = 0;
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string bytes = text;
    const char other = round % 2 == 0 ? text[random() % text.size()] : static_cast<char>(random());
    bytes.replace(random() % bytes.size(), random() % 3, 1, other);
    try {
      for (const analysis::Rule& rule : analysis::parse_budget(bytes, "budget"))
        BOOST_TEST(check(rule).value >= 0);
      ++judged;
    } catch (const Error&) {
      ++refused;
    }
  }
  BOOST_TEST(judged > 50);
  BOOST_TEST(refused > 50);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
