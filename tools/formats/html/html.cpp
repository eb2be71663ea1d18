// The page gets the call tree itself, and sums it for whichever threads its reader chooses.
#include "tools/formats/html/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "tools/analysis/filter/inlined_frames.h"
#include "tools/analysis/tree/counted_arcs.h"
#include "tools/analysis/views/library_costs.h"
#include "tools/analysis/views/site_shares.h"
#include "tools/analysis/views/wait_kinds.h"
#include "tools/formats/common/notices.h"
#include "tools/formats/common/text.h"
#include "tools/formats/html/html_latency.h"
#include "tools/formats/html/html_page.h"
#include "tools/formats/html/html_sources.h"
#include "tools/profile/model/work_metrics.h"

namespace arcprof::formats {
namespace {

using analysis::Call;
using analysis::Node;
using analysis::SiteShare;
using analysis::WaitKind;
using page::index;
using page::put_column;

std::string_view kind_of(const profile::Function& function) {
  if (function.region) return "region";
  if (function.inlined) return "inlined";
  if (function.placeholder) return "placeholder";
  return function.instrumented ? "counted" : "sampled";
}

void put_page_process(Json& json, const profile::Process& process) {
  json.field("program", printable(analysis::base_name(process.program)));
  page::put_texts(json, "arguments",
                  std::span(process.arguments).subspan(process.arguments.empty() ? 0 : 1));
  page::put_texts(json, "compilers",
                  std::vector(process.compilers.begin(), process.compilers.end()));
  json.field("pid", process.pid);
  json.field("host", printable(process.host));
  json.field("rank", index(process.rank.value_or(kNone)));
  json.field("elapsed", whole_number(process.elapsed_ns));
  json.field("mode", process.mode == profile::Mode::kAuto ? "auto" : "exact");
  json.field("clock", process.clock == profile::Clock::kTsc ? "TSC" : "monotonic");
  json.field("paused", process.paused);
  json.field("snapshot", process.ending == profile::Ending::kSnapshot);
  json.field("samples", process.perf_samples + process.timer_samples);
}

std::vector<std::string> brief_names_of(const Results& results) {
  std::vector<std::string> symbols;
  for (const VertexId id : results.graph.vertices.ids())
    symbols.push_back(results.function(id).symbol);
  return brief_names(distinct_names(results, analysis::NameLength::kShort), symbols,
                     page::kBriefName);
}

constexpr std::array<std::pair<MetricId, WaitKind>, 5> kWaitMetrics{{
    {profile::kLockWaiting, WaitKind::kLock},
    {profile::kInputOutputWaiting, WaitKind::kInputOutput},
    {profile::kSleeping, WaitKind::kSleep},
    {profile::kPreempted, WaitKind::kPreempted},
    {profile::kIdle, WaitKind::kIdle},
}};

// A page can also show each kind of waiting by itself.
std::vector<MetricId> page_metrics(const Results& results) {
  std::vector<MetricId> metrics = profile::shown_metrics(results.profile);
  for (const auto& [metric, kind] : kWaitMetrics) {
    if (results.profile.metrics[metric].internal && results.graph.whole[metric] > 0)
      metrics.push_back(metric);
  }
  std::ranges::sort(metrics);
  return metrics;
}

class ProfilePage {
 public:
  ProfilePage(const Results& results, const ExportOptions& options)
      : results_(results),
        profile_(results.profile),
        tree_(results.tree),
        length_(options.names),
        names_(analysis::name_functions(profile_, results.graph, options.names)),
        brief_names_(brief_names_of(results)),
        metrics_(page_metrics(results)),
        latencies_(
            analysis::summarize_latency(profile_, tree_, results.graph, results.filtered.threads)),
        sources_(profile_, options) {}

  void write(Json& json) {
    page::put_texts(json, "warnings", results_.warnings);
    page::put_texts(json, "notes", notes());
    page::put_texts(json, "pathless", pathless_metrics());
    page::put_metric_choice(json, profile_.metrics, metrics_, results_.chosen_or(kRunning).id);
    json.attributeObject("waitKinds", [&] {
      for (const auto& [metric, kind] : kWaitMetrics) {
        if (std::ranges::binary_search(metrics_, metric))
          json.field(profile_.metrics[metric].name, analysis::label_of(kind));
      }
    });
    json.lines("processes", profile_.processes, put_page_process);
    json.lines("threads", profile_.threads.ids(),
               [&](Json& line, ThreadId id) { put_thread(line, id); });
    std::vector<std::string> objects = analysis::name_objects(profile_);
    objects.emplace_back("[no object]");
    page::put_texts(json, "objects", objects);
    json.lines("functions", results_.graph.vertices.ids(),
               [&](Json& line, VertexId id) { put_function(line, id); });
    page::put_group(json, "nodes", [&](Json& line) { put_nodes(line, tree_); });
    put_inlined(json);
    page::put_group(json, "calls", [&](Json& line) { put_calls(line); });
    page::put_group(json, "lines", [&](Json& line) { put_lines(line); });
    page::put_group(json, "sources", [&](Json& line) { sources_.write(line); });
  }

 private:
  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> all;
    for (const auto& [label, text] : notices_of(results_))
      all.push_back(fmt::format("{} {}.", label, text));
    all.insert(all.end(), results_.filtered.notes.begin(), results_.filtered.notes.end());
    if (tree_.nodes.empty()) all.emplace_back("No function was recorded.");
    return all;
  }

  [[nodiscard]] std::vector<std::string> pathless_metrics() const {
    std::vector<std::string> names;
    for (const MetricId id : metrics_) {
      if (!profile::has_paths(profile_, id)) names.push_back(profile_.metrics[id].name);
    }
    return names;
  }

  void put_thread(Json& json, ThreadId id) const {
    const profile::Thread& thread = profile_.threads[id];
    json.field("process", Id{thread.process});
    json.field("tid", thread.tid);
    json.field("name", printable(thread.name));
    json.field("pooled", thread.pooled);
    json.field("merged", thread.merged);
    json.field("overhead", whole_number(tree_.overhead_ns[id]));
  }

  void put_function(Json& json, VertexId id) {
    const profile::Function& function = results_.function(id);
    json.field("name", printable(names_[id].name));
    json.field("brief", brief_names_[id]);
    json.field("fullName", printable(function.name == names_[id].name ? "" : function.name));
    json.field("object", object_of(function));
    json.field("kind", kind_of(function));
    json.field("own", analysis::is_programs_own(profile_, function));
    json.field("start", sources_.start_of(function));
    json.field("selfError", whole_number(results_.graph.vertices[id].self_error_ns));
    json.field("totalError", whole_number(results_.graph.vertices[id].total_error_ns));
    if (const auto found = latencies_.find(id); found != latencies_.end()) {
      json.attributeObject("latency", [&] {
        page::put_latency(json, results_, found->second, typical_calls_, brief_names_);
      });
    }
  }

  void put_nodes(Json& json, const analysis::Tree& tree) const {
    put_column(json, "parent", tree.nodes, [](const Node& node) { return index(node.parent); });
    put_column(json, "fn", tree.nodes, [&](const Node& node) -> std::size_t {
      if (node.function < profile_.functions.size()) return results_.graph.vertex_of[node.function];
      return results_.graph.vertices.size() + (node.function - profile_.functions.size());
    });
    put_column(json, "thread", tree.nodes, [](const Node& node) { return Id{node.thread}; });
    put_column(json, "library", tree.nodes, [](const Node& node) { return node.library_calls; });
    put_column(json, "marks", tree.nodes,
               [](const Node& node) { return page::marks_of(node, node.outermost()); });
    page::put_values(json, profile_.metrics, metrics_, tree.nodes.ids(), tree.self);
  }

  // A second tree for the flame graph, unless --inlined has put such frames into the first.
  void put_inlined(Json& json) const {
    if (std::ranges::any_of(profile_.functions, &profile::Function::inlined) ||
        std::ranges::all_of(profile_.locations, [](const auto& at) { return at.size() == 1; })) {
      return;
    }
    profile::Profile profile = profile_;
    profile.warnings.clear();
    analysis::CallTree tree = tree_;
    analysis::add_inlined_frames(profile, tree);
    if (tree.nodes.size() == tree_.nodes.size()) return;
    json.attributeObject("inlined", [&] {
      page::put_texts(json, "warnings", profile::sentences_of(profile.warnings));
      json.lines(
          "functions", profile.functions.ids(profile_.functions.size()),
          [&](Json& line, FunctionId id) { put_inlined_function(line, profile.functions[id]); });
      page::put_group(json, "nodes", [&](Json& line) { put_nodes(line, tree); });
    });
  }

  void put_inlined_function(Json& json, const profile::Function& function) const {
    const std::string name = analysis::name_inlined(function.symbol, length_, page::kInlinedName);
    json.field("name", printable(name));
    json.field("brief", printable(analysis::name_inlined(
                            function.symbol, analysis::NameLength::kShort, page::kBriefName)));
    json.field("fullName", printable(function.name == name ? "" : function.name));
    json.field("object", object_of(function));
    json.field("kind", kind_of(function));
  }

  [[nodiscard]] std::size_t object_of(const profile::Function& function) const {
    return function.object == kNone ? profile_.objects.size() : function.object;
  }

  std::int64_t place(NodeId node, LocationId location) {
    if (node == kNone) return -1;
    return sources_.place_in(profile_.functions[tree_.nodes[node].function], location);
  }

  void put_calls(Json& json) {
    std::vector<std::size_t> shown;
    for (std::size_t call = 0; call < tree_.calls.size(); ++call) {
      if (!analysis::is_only_a_link(profile_, tree_, tree_.calls[call])) shown.push_back(call);
    }
    const auto put = [&](std::string_view key, auto figure) {
      put_column(json, key, shown, [&](std::size_t call) { return figure(tree_.calls[call]); });
    };
    const std::vector<SiteShare> shares = analysis::site_shares(tree_);
    const auto put_shares = [&](std::string_view key, double SiteShare::* kind) {
      put_column(json, key, shown, [&](std::size_t call) { return shares[call].*kind; });
    };
    put("caller", [](const Call& call) { return index(call.caller); });
    put("callee", [](const Call& call) { return Id{call.callee}; });
    put("count",
        [](const Call& call) { return call.count ? static_cast<double>(*call.count) : -1; });
    put("library", [](const Call& call) { return call.library_calls; });
    put_shares("share", &SiteShare::elapsed);
    put_shares("blockedShare", &SiteShare::blocked);
    put_shares("restShare", &SiteShare::rest);
    put("site", [&](const Call& call) { return place(call.caller, call.site); });
    put("slowest", [](const Call& call) { return whole_number(call.slowest_ns); });
    put("isBound", [](const Call& call) { return call.slowest_is_bound ? 1 : 0; });
    put("at", [](const Call& call) {
      return whole_number(call.slowest_ns >= 1 ? call.slowest_at_ns : 0);
    });
  }

  void put_lines(Json& json) {
    put_column(json, "node", tree_.lines, [](const analysis::Line& line) { return Id{line.node}; });
    put_column(json, "location", tree_.lines,
               [&](const analysis::Line& line) { return place(line.node, line.location); });
    std::vector<MetricId> on_lines = metrics_;
    std::erase(on_lines, kCalls);
    for (const MetricId metric : profile_.metrics.ids()) {
      if (profile::is_line_fact(profile_.metrics[metric].name)) on_lines.push_back(metric);
    }
    page::put_values(json, profile_.metrics, on_lines, tree_.lines.ids(), tree_.line_values);
  }

  const Results& results_;
  const profile::Profile& profile_;
  const analysis::CallTree& tree_;
  analysis::NameLength length_;
  std::vector<analysis::FunctionName> names_;
  std::vector<std::string> brief_names_;
  std::vector<MetricId> metrics_;
  analysis::Latencies latencies_;
  analysis::TypicalCalls typical_calls_{results_.profile, results_.tree};
  page::Sources sources_;
};

}  // namespace

std::string html(const Results& results, const ExportOptions& options) {
  return page::with_data(page::kProfile,
                         [&](Json& json) { ProfilePage(results, options).write(json); });
}

}  // namespace arcprof::formats
