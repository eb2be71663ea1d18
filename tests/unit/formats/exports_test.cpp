#include <boost/test/unit_test.hpp>
#include <cstring>

#include "tests/unit/text_checks.h"
#include "tests/unit/tree_builder.h"
#include "tools/formats/export/writers.h"
#include "tools/formats/report/annotate.h"
#include "tools/support/error.h"

namespace arcprof::test {
namespace {

constexpr auto kShort = analysis::NameLength::kShort;

BOOST_FIXTURE_TEST_SUITE(json_export, TreeBuilder)

BOOST_AUTO_TEST_CASE(unknowns_are_null) {
  call(call(kNone, function("main"), 1, 1), function("malloc", kLibc), std::nullopt, 2.6, 0.4);
  const std::string text = formats::json(finish());
  BOOST_TEST(has(text, R"("object":"/lib/libc.so.6","file":null,"line":null,"instrumented":false,)"
                       R"("calls":null,"self_ns":3,"wait_ns":0,"total_ns":3,)"));
  BOOST_TEST(has(text, R"({"caller":null,"callee":0,"calls":1,"total_ns":4,)"));
  BOOST_TEST(has(text, R"({"caller":0,"callee":1,"calls":null,"total_ns":3,)"));
}

BOOST_AUTO_TEST_CASE(any_bytes_give_a_valid_string) {
  call(kNone, function("a\"\n\xff"), 1, 1);
  BOOST_TEST(has(formats::json(finish()), R"("name":"a\"\n\ufffd")"));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(callgrind_export, TreeBuilder)

BOOST_AUTO_TEST_CASE(inlined_lines_and_call_sites_have_their_files) {
  const auto main = call(kNone, function("main", kApp, "main.c"), 1, 100, 40);
  line_of(main).location = location({{"mix", "mix.h", 7}, {"main", "main.c", 3}});
  const auto foo = call(main, function("foo", kLibrary, "foo.c"), 5, 600);
  tree.calls[foo].site = location({{"main", "main.c", 4}});
  const std::string text = formats::callgrind(finish());
  BOOST_TEST(has(text,
                 "fi=(3) mix.h\n7 100 60 40 0\nfe=(2)\n"
                 "cob=(3) /x/libfoo.so\ncfi=(4) foo.c\ncfn=(3) foo\ncalls=5 1\n4 600 600 0 5\n"));
  BOOST_TEST(has(text, "summary: 700 660 40 6\n"));
  BOOST_TEST(has(text, "totals: 700 660 40 6\n"));
}

BOOST_AUTO_TEST_CASE(no_arc_has_a_count_of_zero) {
  call(call(kNone, function("inherited"), 0, 10), function("malloc", kLibc), std::nullopt, 20);
  const std::string text = formats::callgrind(finish());
  BOOST_TEST(has(text, " inherited\ncalls=1 0\n0 30 30 0 0\n"));
  BOOST_TEST(has(text, " malloc [sampled]\ncalls=1 0\n0 20 20 0 0\n"));
}

BOOST_AUTO_TEST_CASE(an_inherited_frame_does_not_add_to_a_true_count) {
  const auto main = call(kNone, function("main", kApp, "main.c"), 1, 0);
  const auto work = function("work");
  tree.calls[call(main, work, 3, 10)].site = location({{"main", "main.c", 4}});
  call(main, work, 0, 20);
  BOOST_TEST(has(formats::callgrind(finish()), " work\ncalls=3 0\n4 30 30 0 3\n\n"));
}

BOOST_AUTO_TEST_CASE(namesakes_in_two_objects_differ) {
  call(call(kNone, function("init", kApp, "a.c"), 1, 1), function("init", kLibrary, "a.c"), 1, 1);
  BOOST_TEST(has(formats::callgrind(finish()), ") init@libfoo.so\n"));
}

BOOST_AUTO_TEST_SUITE_END()

struct GmonSums {
  double seconds = 0;
  std::uint64_t ticks = 0;
  std::uint64_t calls = 0;
};

template <typename Value>
Value field(const std::string& bytes, std::size_t offset) {
  Value value{};
  std::memcpy(&value, bytes.substr(offset, sizeof(value)).data(), sizeof(value));
  return value;
}

GmonSums sum_records(const std::string& bytes) {
  GmonSums sums;
  for (std::size_t at = 20; at < bytes.size(); at += bytes[at] == 0 ? 43 : 21) {
    if (bytes[at] == 0) {
      const auto ticks = field<std::uint16_t>(bytes, at + 41);
      sums.ticks += ticks;
      sums.seconds += ticks / static_cast<double>(field<std::uint32_t>(bytes, at + 21));
    } else {
      sums.calls += field<std::uint32_t>(bytes, at + 17);
    }
  }
  return sums;
}

BOOST_FIXTURE_TEST_SUITE(gmon_export, TreeBuilder)

BOOST_AUTO_TEST_CASE(hours_and_billions_do_not_wrap) {
  call(kNone, function("main"), 10'000'000'000, 36000e9);
  const GmonSums sums = sum_records(formats::gmon(finish()));
  BOOST_TEST(sums.calls == 10'000'000'000U);
  BOOST_TEST(sums.ticks <= UINT32_MAX);
  BOOST_TEST(sums.seconds == 36000, boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(an_absurd_count_is_refused) {
  call(kNone, function("main"), UINT64_MAX, 1);
  BOOST_CHECK_THROW(formats::gmon(finish()), Error);
}

BOOST_AUTO_TEST_SUITE_END()

struct Annotated : TreeBuilder {
  [[nodiscard]] std::string first_function() const {
    std::vector<std::string> source;
    for (int line = 1; line <= 50; ++line) source.push_back("\ttext" + std::to_string(line) + "\r");
    const formats::Results results = finish();
    const auto lines = analysis::sum_by_line(results.profile, results.tree, results.graph);
    return formats::annotate(results, analysis::VertexId{0}, lines.of_vertex[0], kShort,
                             [&](const std::string&) -> const auto& { return source; });
  }
};

BOOST_FIXTURE_TEST_SUITE(annotation, Annotated)

BOOST_AUTO_TEST_CASE(inlined_time_shows_at_both_lines) {
  const auto main = call(kNone, function("main", kApp, "main.c"), 1, 100);
  line_of(main).location = location({{"mix", "mix.h", 7}, {"main", "main.c", 30}});
  tree.calls[call(main, function("foo"), 5, 600)].site = location({{"main", "main.c", 31}});
  const std::string text = first_function();
  BOOST_TEST(has(text,
                 "3 text3\n...\n28 text28\n29 text29\n100.0 100ns 30 text30\n31 text31\n"
                 "=> foo: 5 calls, 600ns\n"));
  BOOST_TEST(has(text, "Inlined mix, 100.0%, from mix.h:"));
  BOOST_TEST(has(text, "100.0 100ns 7 text7\n"));
}

BOOST_AUTO_TEST_CASE(time_without_a_line_and_lines_past_the_end_still_show) {
  const auto main = function("main", kApp, "main.c");
  call(kNone, main, 1, 25);
  line_of(call(kNone, main, 1, 75)).location = location({{"main", "main.c", UINT32_MAX}});
  BOOST_TEST(has(first_function(), "75.0 75.0ns 4294967295\n25.0 25.0ns ? (no known line)\n"));
}

BOOST_AUTO_TEST_CASE(a_function_without_any_line_is_refused) {
  call(kNone, function("main"), 1, 25);
  BOOST_CHECK_THROW(static_cast<void>(first_function()), Error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
