// A counter that no output has heard of must reach all of them.
#include <zlib.h>

#include <boost/test/unit_test.hpp>

#include "tests/fuzz/pipeline.h"
#include "tests/unit/text_checks.h"
#include "tests/unit/tree_builder.h"
#include "tools/analysis/diff/compare.h"
#include "tools/analysis/merge/merge.h"
#include "tools/analysis/merge/merged_file.h"
#include "tools/analysis/merge/ranks.h"
#include "tools/analysis/tree/build_tree.h"
#include "tools/formats/compare/diff_report.h"
#include "tools/formats/export/diff_json.h"
#include "tools/formats/export/exports.h"
#include "tools/formats/html/html_diff.h"
#include "tools/formats/report/annotate.h"
#include "tools/formats/report/report.h"
#include "tools/formats/report/top_table.h"
#include "tools/support/error.h"

namespace arcprof::test {
namespace {

// Two ranks, as a loader would leave them. In each, main makes 7 widgets itself, and calls a slow
// function that makes none and a quick one that makes `made`, or twice that in the second rank.
profile::Profile widget_profile(double made = 300) {
  profile::Profile profile;
  profile::Interner names(profile);
  const profile::MetricId widgets = profile.metrics.declare({"made-up-widgets"});
  const ObjectId app = names.object("/x/app");
  const auto function = [&](const char* symbol) {
    return names.function({symbol, "", app, "/x/main.c", 1, /*instrumented=*/true});
  };
  for (const std::uint32_t rank : {0U, 1U}) {
    profile::Process& process = profile.processes.emplace_back();
    process.program = "/x/app";
    process.pid = 100 + rank;
    process.rank = rank;
    process.elapsed_ns = 1000 * kMs;
    process.metrics = {"made-up-widgets"};
    const profile::ThreadId thread =
        profile.threads.add({.process = profile.processes.last_id(), .tid = 9, .name = "app"});
    const auto call = [&](profile::ContextId caller, const char* callee, double ns) {
      const profile::ContextId id = profile.contexts.add(
          {.thread = thread, .parent = caller, .function = function(callee), .measured_ns = ns});
      profile.edges.push_back({.caller = caller, .callee = id, .calls = 2, .duration_ns = ns});
      return id;
    };
    profile.threads[thread].root = profile.contexts.add({.thread = thread});
    const profile::ContextId main = call(profile.threads[thread].root, "main", 10 * kMs);
    call(main, "slow", 900 * kMs);
    profile.counters.push_back({main, kNone, widgets, 7});
    profile.counters.push_back({call(main, "maker", 90 * kMs),
                                names.location({{"maker", "/x/main.c", 3}}), widgets,
                                made * (rank + 1)});
  }
  return profile;
}

analysis::Reading widget_reading(double made = 300) {
  profile::Profile profile = widget_profile(made);
  analysis::CallTree tree = analysis::build_call_tree(profile);
  return {std::move(profile), std::move(tree)};
}

formats::Results by_widgets(analysis::Reading reading = widget_reading(),
                            const analysis::Filter& filter = {}) {
  return {std::move(reading.profile), std::move(reading.tree), filter, "made-up-widgets"};
}

std::string exported(const char* format, const formats::Results& results = by_widgets()) {
  return formats::find_export(format)->write(results, {}).front();
}

std::string merged_bytes(analysis::Reading reading) {
  std::string bytes;
  analysis::MergedWriter writer([&](std::string_view more) { bytes += more; });
  for (analysis::ProcessFigures& figures : analysis::measure_ranks(reading.profile, reading.tree))
    writer.add({reading.profile.processes[figures.process], 0, 0, "", std::move(figures)});
  profile::Profile own;
  profile::Interner names(own);
  own.metrics = reading.profile.metrics;
  names.object("/x/app");
  for (const profile::Function& function : reading.profile.functions) names.function(function);
  own.locations = reading.profile.locations;
  writer.finish(names, analysis::without_processes(reading.profile, std::move(reading.tree)));
  return bytes;
}

BOOST_AUTO_TEST_SUITE(a_made_up_metric)

BOOST_AUTO_TEST_CASE(reaches_every_part_of_the_report) {
  const std::string text = formats::report(
      by_widgets(),
      {.objects = true, .flat = true, .graph = true, .tree = true, .threads = true, .ranks = true});
  BOOST_TEST(has(text, "\nMetrics: 914 made-up-widgets"));
  BOOST_TEST(has(text, "\n100.00 914 12 4 3 app\n"));                  // objects
  BOOST_TEST(has(text, "\n66.41 607 6 1 101 app 9 app maker\n"));      // threads
  BOOST_TEST(has(text, "\n300 450 600 1 300 450 600 1 app maker\n"));  // ranks
  BOOST_TEST(
      has(text, "\n98.47 900 900 900 4 225 225 app maker\n1.53 914 14 914 4 3.50 229 app main\n"));
  BOOST_TEST(has(text, "\n100.00 914 14 4 main\n98.47 900 900 4 maker\n0.00 0 0 4 slow\n"));
  BOOST_TEST(has(text, "\n[1] 100.0 14.0 900.0 4 main [1]\n900.0 0.0 4/4 maker [2]\n"));
}

BOOST_AUTO_TEST_CASE(reaches_the_source_lines) {
  const formats::Results results = by_widgets();
  const auto lines = analysis::sum_by_line(results.profile, results.tree, results.graph);
  const std::vector<std::string> source{"one", "two", "three"};
  const analysis::VertexId maker{2};
  const std::string text =
      formats::annotate(results, maker, lines.of_vertex[maker], analysis::NameLength::kShort,
                        [&](const std::string&) -> const auto& { return source; });
  BOOST_TEST(has(text, "self 900 (98.5% of all made-up-widgets), total 900\n"));
  BOOST_TEST(has(text, "\n100.0 900 3 three\n"));
}

BOOST_AUTO_TEST_CASE(reaches_top) {
  profile::Profile interval = widget_profile();
  const analysis::Rates rates(interval);
  const formats::TopTable table(rates, {.metric = "made-up-widgets"}, 0);
  BOOST_TEST(has(table.lines(table.in_order(rates.functions(false))).at(1),
                 "900 900 . 4.0 2 threads app maker"));
}

BOOST_AUTO_TEST_CASE(reaches_every_export_and_the_page) {
  const std::string json = exported("json");
  BOOST_TEST(has(json, R"({"name":"made-up-widgets","unit":"count","exact":true,)"));
  BOOST_TEST(has(json, R"("made-up-widgets":{"self":14,"total":914}})"));
  BOOST_TEST(has(json, R"("made-up-widgets":900}})"));
  BOOST_TEST(exported("folded") == "main 14\nmain;maker 900\n");
  BOOST_TEST(has(exported("dot"), "made-up-widgets total 914 (100.0%)"));
  BOOST_TEST(has(exported("callgrind"), "events: ns run_ns waiting calls made_up_widgets\n"));
  BOOST_TEST(has(exported("callgrind"), "\n3 0 0 0 0 900\n"));
  BOOST_TEST(has(exported("gmon"), std::string("made-up-widget\0m\x84\x03", 18)));  // 900 ticks
  BOOST_TEST(has(exported("html"), R"("made-up-widgets":[7,0,300,7,0,600])"));

  const MemoryFile pprof(exported("pprof"));
  std::string plain(1 << 16, '\0');
  gzFile file = gzopen(pprof.path().c_str(), "rb");
  plain.resize(gzread(file, plain.data(), plain.size()));
  gzclose(file);
  BOOST_TEST(has(plain, "made-up-widgets"));
  BOOST_TEST(has(plain, std::string("\x12\x05\0\0\0\xd8\x04", 7)));  // the values 0, 0, 0 and 600
}

BOOST_AUTO_TEST_CASE(passes_through_the_filters) {
  BOOST_TEST(exported("folded", by_widgets(widget_reading(), {.hide = {"maker"}})) == "main 914\n");
  BOOST_TEST(exported("folded", by_widgets(widget_reading(), {.focus = {"maker"}})) ==
             "main;maker 900\n");
}

BOOST_AUTO_TEST_CASE(reaches_the_diff) {
  analysis::BuildRuns before("old", /*keep_frames=*/true);
  analysis::BuildRuns after("new", /*keep_frames=*/true);
  before.add(widget_reading(300));
  after.add(widget_reading(330));
  const analysis::Comparison comparison =
      analysis::compare(before, after, analysis::NameLength::kShort, "made-up-widgets");
  BOOST_TEST(has(formats::diff_report(comparison, {}, 10, {}),
                 "\n900 990 +10.0% 0 +90 900 990 +10.0% main.c:3 app maker\n"
                 "14 14 same 914 1004 +9.8% app main\n"));
  BOOST_TEST(
      has(formats::diff_json(comparison, {}), R"("made-up-widgets":{"self":990,"total":990})"));
  BOOST_TEST(has(formats::html_diff(comparison, {}), R"("made-up-widgets":[14,0,990])"));
}

BOOST_AUTO_TEST_CASE(is_summed_by_a_merge_whatever_its_id_in_each_file) {
  analysis::Reading shifted = widget_reading(100);
  shifted.profile.metrics.insert(shifted.profile.metrics.end() - 1, {"another"});
  profile::MetricMap new_ids = widget_profile().metrics.declare_all(widget_profile().metrics);
  new_ids.back() = shifted.profile.metrics.last_id();
  for (auto* columns : {&shifted.tree.self, &shifted.tree.total}) columns->renumber(new_ids);
  shifted.tree.line_values.renumber(new_ids);

  const MemoryFile first(merged_bytes(widget_reading()));
  const MemoryFile second(merged_bytes(std::move(shifted)));
  std::string bytes;
  analysis::merge({first.path(), second.path()}, {}, [&](std::string_view more) { bytes += more; });
  const formats::Results results =
      by_widgets(analysis::read_profiles({MemoryFile(bytes).path()}, {}));
  BOOST_TEST(exported("folded", results) == "main 28\nmain;maker 1200\n");
  BOOST_TEST(
      has(formats::report(results, {.ranks = true}), "\n400 600 800 1 400 600 800 1 app maker\n"));
}

BOOST_AUTO_TEST_CASE(is_not_taken_for_zero_where_it_was_not_recorded) {
  analysis::Reading reading = widget_reading();
  reading.profile.processes[1].metrics.erase("made-up-widgets");
  const MemoryFile partial(merged_bytes(reading));
  BOOST_TEST(has(formats::report(by_widgets(analysis::read_profiles({partial.path()}, {})), {}),
                 "Only 1 of the 2 processes recorded the metric made-up-widgets"));
  reading.profile.processes[0].metrics.erase("made-up-widgets");
  BOOST_CHECK_THROW(by_widgets(reading), Error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
