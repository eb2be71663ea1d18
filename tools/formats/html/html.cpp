// The page gets the call tree itself, and sums it for whichever threads its reader chooses.
#include "tools/formats/html/html.h"

#include "tools/formats/common/text.h"
#include "tools/formats/html/html_page.h"
#include "tools/formats/html/html_sources.h"

namespace arcprof::formats {
namespace {

using analysis::Call;
using analysis::Node;
using page::index;
using page::put_column;

std::string_view kind_of(const profile::Function& function) {
  if (function.region) return "region";
  if (function.placeholder) return "placeholder";
  return function.instrumented ? "counted" : "sampled";
}

void put_page_process(Json& json, const profile::Process& process) {
  json.field("program", printable(analysis::base_name(process.program)));
  put_column(json, "arguments", process.arguments | std::views::drop(1), printable);
  put_column(json, "compilers", process.compilers, printable);
  json.field("pid", process.pid);
  json.field("host", printable(process.host));
  json.field("rank", index(process.rank.value_or(kNone)));
  json.field("elapsed", whole_number(process.elapsed_ns));
  json.field("mode", process.mode == profile::Mode::kAuto ? "auto" : "exact");
  json.field("clock", process.clock == profile::Clock::kTsc ? "TSC" : "monotonic");
  json.field("samples", process.perf_samples + process.timer_samples);
}

class ProfilePage {
 public:
  ProfilePage(const Results& results, const ExportOptions& options)
      : results_(results),
        profile_(results.profile),
        tree_(results.tree),
        names_(analysis::name_functions(profile_, results.graph, options.names)),
        metrics_(profile::shown_metrics(profile_)),
        sources_(profile_, options) {}

  void write(Json& json) {
    page::put_texts(json, "warnings", results_.warnings);
    page::put_texts(json, "notes", results_.filtered.notes);
    page::put_metric_choice(json, profile_.metrics, metrics_, results_.chosen_or(kRunning).id);
    json.lines("processes", profile_.processes, put_page_process);
    json.lines("threads", profile_.threads.ids(),
               [&](Json& line, ThreadId id) { put_thread(line, id); });
    std::vector<std::string> objects = analysis::name_objects(profile_);
    objects.emplace_back("[no object]");
    page::put_texts(json, "objects", objects);
    json.lines("functions", results_.graph.vertices.ids(),
               [&](Json& line, VertexId id) { put_function(line, id); });
    page::put_group(json, "nodes", [&](Json& line) { put_nodes(line); });
    page::put_group(json, "calls", [&](Json& line) { put_calls(line); });
    page::put_group(json, "lines", [&](Json& line) { put_lines(line); });
    page::put_group(json, "sources", [&](Json& line) { sources_.write(line); });
  }

 private:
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
    json.field("fullName", printable(function.name == names_[id].name ? "" : function.name));
    json.field("object", function.object == kNone ? profile_.objects.size() : function.object);
    json.field("kind", kind_of(function));
    json.field("start", sources_.start_of(function));
    json.field("selfError", whole_number(results_.graph.vertices[id].self_error_ns));
    json.field("totalError", whole_number(results_.graph.vertices[id].total_error_ns));
  }

  void put_nodes(Json& json) const {
    put_column(json, "parent", tree_.nodes, [](const Node& node) { return index(node.parent); });
    put_column(json, "fn", tree_.nodes,
               [&](const Node& node) { return Id{results_.graph.vertex_of[node.function]}; });
    put_column(json, "thread", tree_.nodes, [](const Node& node) { return Id{node.thread}; });
    put_column(json, "marks", tree_.nodes,
               [](const Node& node) { return page::marks_of(node, node.outermost()); });
    page::put_values(json, profile_.metrics, metrics_, tree_.nodes.ids(), tree_.self);
  }

  std::int64_t place(NodeId node, LocationId location) {
    if (node == kNone) return -1;
    return sources_.place_in(profile_.functions[tree_.nodes[node].function], location);
  }

  void put_calls(Json& json) {
    const std::vector<Call>& calls = tree_.calls;
    put_column(json, "caller", calls, [](const Call& call) { return index(call.caller); });
    put_column(json, "callee", calls, [](const Call& call) { return Id{call.callee}; });
    put_column(json, "count", calls, [](const Call& call) { return call.count; });
    // Nearly all are 0 or 1, which are much quicker to write as integers.
    put_column(json, "share", analysis::call_shares(tree_), [](double share) {
      return share == 0 || share == 1 ? llvm::json::Value(static_cast<int>(share)) : share;
    });
    put_column(json, "site", calls,
               [&](const Call& call) { return place(call.caller, call.site); });
    put_column(json, "slowest", calls,
               [](const Call& call) { return whole_number(call.slowest_ns); });
    put_column(json, "at", calls,
               [](const Call& call) { return whole_number(call.slowest_at_ns); });
  }

  void put_lines(Json& json) {
    put_column(json, "node", tree_.lines, [](const analysis::Line& line) { return Id{line.node}; });
    put_column(json, "location", tree_.lines,
               [&](const analysis::Line& line) { return place(line.node, line.location); });
    std::vector<MetricId> on_lines = metrics_;
    std::erase(on_lines, kCalls);
    page::put_values(json, profile_.metrics, on_lines, tree_.lines.ids(), tree_.line_values);
  }

  const Results& results_;
  const profile::Profile& profile_;
  const analysis::CallTree& tree_;
  std::vector<analysis::FunctionName> names_;
  std::vector<MetricId> metrics_;
  page::Sources sources_;
};

}  // namespace

std::string html(const Results& results, const ExportOptions& options) {
  return page::with_data(page::kProfile,
                         [&](Json& json) { ProfilePage(results, options).write(json); });
}

}  // namespace arcprof::formats
