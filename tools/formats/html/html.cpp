// The page gets the call tree itself, and sums it for whichever threads its reader chooses.
#include "tools/formats/html/html.h"

#include <fmt/core.h>

#include <optional>
#include <vector>

#include "tools/formats/common/text.h"
#include "tools/formats/html/html_page.h"
#include "tools/formats/html/html_sources.h"

namespace arcprof::formats {
namespace {

using page::index;
using page::List;
using page::Sources;
using page::text;

std::string processes(const profile::Profile& profile) {
  List list;
  for (const profile::Process& process : profile.processes) {
    List arguments;
    for (std::size_t i = 1; i < process.arguments.size(); ++i)
      arguments.add(text(process.arguments[i]));
    list.add(fmt::format(
        R"({{"program":{},"arguments":{},"pid":{},"host":{},"rank":{},"elapsed":{},"mode":"{}",)"
        R"("clock":"{}","samples":{}}})",
        text(analysis::base_name(process.program)), arguments.json(), process.pid,
        text(process.host), index(process.rank.value_or(kNone)), whole_ns(process.elapsed_ns),
        process.mode == profile::Mode::kAuto ? "auto" : "exact",
        process.clock == profile::Clock::kTsc ? "TSC" : "monotonic",
        process.perf_samples + process.timer_samples));
  }
  return list.json();
}

std::string threads(const Results& results) {
  List list;
  for (Id id = 0; id < results.profile.threads.size(); ++id) {
    const profile::Thread& thread = results.profile.threads[id];
    list.add(fmt::format(R"({{"process":{},"tid":{},"name":{},"pooled":{},"overhead":{}}})",
                         thread.process, thread.tid, text(thread.name), thread.pooled,
                         whole_ns(results.tree.threads[id].overhead_ns)));
  }
  return list.json();
}

// The last entry stands for no object.
std::string objects(const profile::Profile& profile) {
  List list;
  list.add_texts(analysis::name_objects(profile));
  list.add(text("[no object]"));
  return list.json();
}

std::string_view kind_of(const profile::Function& function) {
  if (function.region) return "region";
  if (function.placeholder) return "placeholder";
  return function.instrumented ? "counted" : "sampled";
}

std::string functions(const Results& results, analysis::NameLength length, Sources& sources) {
  const auto names = analysis::name_functions(results.profile, results.graph, length);
  List list;
  for (Id id = 0; id < names.size(); ++id) {
    const profile::Function& function = results.function(id);
    list.add(fmt::format(
        R"({{"name":{},"fullName":{},"object":{},"kind":"{}","start":{}}})", text(names[id].name),
        text(function.name == names[id].name ? "" : function.name),
        function.object == kNone ? results.profile.objects.size() : function.object,
        kind_of(function), sources.start_of(function)));
  }
  return list.json();
}

std::string nodes(const Results& results) {
  const analysis::CallTree& tree = results.tree;
  std::vector<std::optional<std::uint64_t>> counts(tree.nodes.size());
  for (const analysis::Call& call : tree.calls) {
    if (call.count) counts[call.callee] = counts[call.callee].value_or(0) + *call.count;
  }
  List parent;
  List function;
  List thread;
  page::FigureColumns figures;
  for (Id id = 0; id < tree.nodes.size(); ++id) {
    const analysis::Node& node = tree.nodes[id];
    parent.add(index(node.parent));
    function.add(results.graph.vertex_of[node.function]);
    thread.add(node.thread);
    figures.add(node.self_ns, node.wait_ns, static_cast<double>(counts[id].value_or(0)),
                {.counted = counts[id].has_value(),
                 .outermost = node.outermost,
                 .self_estimated = node.self_estimated,
                 .total_estimated = node.total_estimated,
                 .below_resolution = node.below_resolution});
  }
  return fmt::format(R"({{"parent":{},"fn":{},"thread":{},"figures":{}}})", parent.json(),
                     function.json(), thread.json(), figures.json());
}

std::int64_t place(const Results& results, Sources& sources, Id node, Id location) {
  if (node == kNone) return -1;
  return sources.place_in(results.profile.functions[results.tree.nodes[node].function], location);
}

std::string calls(const Results& results, Sources& sources) {
  List caller;
  List callee;
  List count;
  List total;
  List site;
  List slowest;
  List at;
  for (const analysis::Call& call : results.tree.calls) {
    caller.add(index(call.caller));
    callee.add(call.callee);
    count.add(call.count ? std::to_string(*call.count) : "-1");
    total.add_time(call.total_ns);
    site.add(place(results, sources, call.caller, call.site));
    slowest.add_time(call.slowest_ns);
    at.add_time(call.slowest_at_ns);
  }
  return fmt::format(
      R"({{"caller":{},"callee":{},"count":{},"total":{},"site":{},"slowest":{},"at":{}}})",
      caller.json(), callee.json(), count.json(), total.json(), site.json(), slowest.json(),
      at.json());
}

std::string lines(const Results& results, Sources& sources) {
  List node;
  List location;
  List running;
  List waiting;
  for (const analysis::LineTime& line : results.tree.lines) {
    if (whole_ns(line.self_ns) == 0) continue;
    node.add(line.node);
    location.add(place(results, sources, line.node, line.location));
    running.add_time(line.self_ns - line.wait_ns);
    waiting.add_time(line.wait_ns);
  }
  return fmt::format(R"({{"node":{},"location":{},"running":{},"waiting":{}}})", node.json(),
                     location.json(), running.json(), waiting.json());
}

}  // namespace

std::string html(const Results& results, const ExportOptions& options) {
  List warnings;
  warnings.add_texts(results.tree.warnings);
  List notes;
  notes.add_texts(results.filtered.notes);
  Sources sources(results.profile, options);
  std::string data = "{";
  const auto add = [&](std::string_view key, const std::string& json) {
    data += fmt::format("{}\n\"{}\":{}", data.size() > 1 ? "," : "", key, json);
  };
  add("warnings", warnings.json());
  add("notes", notes.json());
  add("processes", processes(results.profile));
  add("threads", threads(results));
  add("objects", objects(results.profile));
  add("functions", functions(results, options.names, sources));
  add("nodes", nodes(results));
  add("calls", calls(results, sources));
  add("lines", lines(results, sources));
  add("sources", sources.json());
  return page::with_data(page::kProfile, data += '}');
}

}  // namespace arcprof::formats
