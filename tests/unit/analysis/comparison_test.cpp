#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <string>
#include <vector>

#include "tests/unit/tree_builder.h"
#include "tools/analysis/diff/compare.h"
#include "tools/analysis/diff/regression_checks.h"

namespace arcprof::test {
namespace {

using analysis::BuildRuns;
using analysis::BuiltFunction;
using analysis::Comparison;

BuiltFunction built(const std::string& file, const std::string& object = "/x/app") {
  return {"f", "f", analysis::stable_object(object), object, file, true};
}

// Such as "0=1 1= =0", for the matches between indices.
std::string matched(const std::vector<BuiltFunction>& before,
                    const std::vector<BuiltFunction>& after) {
  std::vector<std::string> words;
  for (const analysis::Match& match : analysis::match_functions(before, after)) {
    std::string& word = words.emplace_back();
    for (const Id id : match.before) word += std::to_string(id);
    word += "=";
    for (const Id id : match.after) word += std::to_string(id);
  }
  std::ranges::sort(words);
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

analysis::Reading finish(const TreeBuilder& builder) {
  const formats::Results results = builder.finish();
  return {results.profile, results.tree};
}

// In each run, `work` takes one of these times beside 100 ms of main's own.
BuildRuns runs(const std::vector<double>& work_ms, double samples = 0) {
  BuildRuns side("side", /*keep_frames=*/true);
  for (const double ms : work_ms) {
    TreeBuilder builder;
    const auto main = builder.call(kNone, builder.function("main"), 1, 100 * kMs);
    const auto work = builder.call(main, builder.function("work"), 10, ms * kMs);
    builder.tree.nodes[work].total_estimated = samples > 0;
    builder.profile.processes[0].timer_samples = static_cast<std::uint64_t>(samples);
    side.add(finish(builder));
  }
  return side;
}

Comparison compare(const BuildRuns& before, const BuildRuns& after) {
  return analysis::compare(before, after, analysis::NameLength::kShort);
}

bool slower(const BuildRuns& before, const BuildRuns& after, double percent) {
  const analysis::Verdict verdict = analysis::judge_time(compare(before, after), percent);
  BOOST_TEST(verdict.obstacles.empty());
  return !verdict.passed();
}

BOOST_AUTO_TEST_SUITE(comparison)

BOOST_AUTO_TEST_CASE(symbols_lose_the_compilers_suffixes) {
  using analysis::stable_symbol;
  BOOST_TEST(stable_symbol("f.constprop.0.isra.0") == "f");
  BOOST_TEST(stable_symbol("_ZL1fv.__uniq.123.llvm.456") == "_ZL1fv");
  BOOST_TEST(stable_symbol("f.part.0.cold") == "f");
  BOOST_TEST(stable_symbol("f.17") == "f");
  BOOST_TEST(stable_symbol("memcpy@@GLIBC_2.14") == "memcpy");
  BOOST_TEST(stable_symbol("_Z1fv.resume.llvm.1") == "_Z1fv.resume");
  BOOST_TEST(stable_symbol("f.avx2.0") == "f.avx2");
  BOOST_TEST(stable_symbol(".omp_outlined..3") == ".omp_outlined.");
  BOOST_TEST(stable_symbol("").empty());
}

BOOST_AUTO_TEST_CASE(libraries_lose_their_versions) {
  using analysis::stable_object;
  BOOST_TEST(stable_object("/a/libfoo.so.1.2.3") == "libfoo.so");
  BOOST_TEST(stable_object("/a/libfoo-2.31.so") == "libfoo.so");
  BOOST_TEST(stable_object("/a/libfoo2.so.1") == "libfoo2.so");
  BOOST_TEST(stable_object("/a/libopen-pal.so.40") == "libopen-pal.so");
  BOOST_TEST(stable_object("/a/my.solver") == "my.solver");
}

BOOST_AUTO_TEST_CASE(namesakes_are_told_apart) {
  BOOST_TEST(matched({built("/o/a/u.c"), built("/o/b/u.c")},
                     {built("/n/n/b/u.c"), built("/n/n/a/u.c")}) == "0=1 1=0");
  BOOST_TEST(matched({built("/o/u.c", "/o/liba.so.1"), built("/o/u.c", "/o/libb.so.1")},
                     {built("/n/u.c", "/n/libb.so.2"), built("/n/u.c", "/n/liba.so.2")}) ==
             "0=1 1=0");
  BOOST_TEST(matched({built("a.c"), built("b.c")}, {built("b.c")}) == "0= 1=0");
  BOOST_TEST(matched({built("a.c"), built("b.c")}, {built("c.c"), built("a.c")}) == "0=1 1=0");
  BOOST_TEST(matched({built("a.c")}, {built("moved.c", "/x/libnew.so")}) == "0=0");
  BOOST_TEST(matched({built("/p/u.c"), built("/q/u.c")}, {built("/r/u.c"), built("/s/u.c")}) ==
             "01=01");
}

BOOST_AUTO_TEST_CASE(a_function_that_was_split_is_called_once) {
  TreeBuilder builder;
  const auto head = builder.call(kNone, builder.function("f"), 10, 1 * kMs);
  builder.call(head, builder.function("f.part.0"), 4, 2 * kMs);
  builder.call(kNone, builder.function("f.constprop.0"), 5, 4 * kMs);
  BuildRuns side("side", /*keep_frames=*/false);
  side.add(finish(builder));
  const Comparison result = compare(side, side);
  BOOST_TEST_REQUIRE(result.functions.size() == 1U);
  BOOST_TEST(result.functions[0].after->calls()->median == 15);
  BOOST_TEST(result.functions[0].after->total[kElapsed].median == 7 * kMs);
}

BOOST_AUTO_TEST_CASE(frames_are_means_over_runs) {
  const Comparison result = compare(runs({10, 30}), runs({50}));
  BOOST_TEST_REQUIRE(result.frames.nodes.size() == 2U);
  BOOST_TEST(result.before.total.at(NodeId{0}, kElapsed) == 120 * kMs);
  BOOST_TEST(result.before.self.at(NodeId{1}, profile::kCalls) == 10);
  BOOST_TEST(result.after.self.at(NodeId{1}, kElapsed) == 50 * kMs);
  BOOST_TEST(result.functions[result.frames.nodes[1].function].name == "work");
}

BOOST_AUTO_TEST_CASE(time_must_pass_the_limit_and_the_spread) {
  BOOST_TEST(slower(runs({50, 51, 52}), runs({60, 61, 90}), 10));
  BOOST_TEST(!slower(runs({50, 51, 52}), runs({60, 61, 90}), 25));
  BOOST_TEST(!slower(runs({50, 51, 62}), runs({60, 61, 90}), 10));
  BOOST_TEST(!slower(runs({40, 50, 55}), runs({60, 70, 80}), 10));
  BOOST_TEST(!slower(runs({60, 61, 62}), runs({50, 51, 52}), 0));
}

BOOST_AUTO_TEST_CASE(small_and_thinly_sampled_times_trip_nothing) {
  BOOST_TEST(!slower(runs({0.1, 0.1, 0.1}), runs({0.9, 0.9, 0.9}), 10));
  BOOST_TEST(!slower(runs({4, 4, 4}, 26), runs({12, 12, 12}, 28), 10));
  BOOST_TEST(slower(runs({4, 4, 4}, 2600), runs({12, 12, 12}, 2800), 10));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
