#include "tools/formats/export/json.h"

#include <fmt/core.h>

#include "tools/formats/common/text.h"
#include "tools/formats/export/ranks_json.h"
#include "tools/support/json_value.h"

namespace arcprof::formats {
namespace {

template <typename Value>
Json value_if(bool known, const Value& value) {
  return known ? Json(value) : Json();
}

Json count(const std::optional<std::uint64_t>& calls) { return calls ? Json(*calls) : Json(); }

const char* ending_name(profile::Ending ending) {
  switch (ending) {
    case profile::Ending::kNormal:
      return "normal";
    case profile::Ending::kExec:
      return "exec";
    case profile::Ending::kStillRunning:
      return "running";
    case profile::Ending::kSnapshot:
      return "snapshot";
    case profile::Ending::kAbnormal:
      break;
  }
  return "abnormal";
}

Json process_entry(const Results& results, Id id) {
  const profile::Process& process = results.profile.processes[id];
  return {{"pid", process.pid},
          {"program", process.program},
          {"host", process.host},
          {"rank", value_if(process.rank.has_value(), process.rank.value_or(0))},
          {"ranks", value_if(process.ranks != 0, process.ranks)},
          {"windowed", process.windowed},
          {"paused", process.paused},
          {"mode", process.mode == profile::Mode::kAuto ? "auto" : "exact"},
          {"clock", process.clock == profile::Clock::kTsc ? "tsc" : "monotonic"},
          {"ending", ending_name(process.ending)},
          {"elapsed_ns", whole_ns(process.elapsed_ns)},
          {"samples", process.perf_samples + process.timer_samples}};
}

Json function_entry(const Results& results, Id id) {
  const analysis::Vertex& vertex = results.graph.vertices[id];
  const profile::Function& function = results.function(id);
  const bool timed = vertex.slowest_ns > 0;
  return {{"id", id},
          {"name", function.name},
          {"symbol", function.symbol},
          {"object", function.object == kNone ? "" : results.profile.objects[function.object].path},
          {"file", value_if(!function.file.empty(), function.file)},
          {"line", value_if(function.line != 0, function.line)},
          {"instrumented", function.instrumented},
          {"calls", count(vertex.calls)},
          {"self_ns", whole_ns(vertex.self_ns)},
          {"wait_ns", whole_ns(vertex.wait_ns)},
          {"total_ns", whole_ns(vertex.total_ns)},
          {"estimated", vertex.total_estimated},
          {"self_estimated", vertex.self_estimated},
          {"below_resolution", vertex.below_resolution},
          {"slowest_ns", value_if(timed, whole_ns(vertex.slowest_ns))},
          {"slowest_at_ns", value_if(timed, whole_ns(vertex.slowest_at_ns))},
          {"region", function.region}};
}

Json arc_entry(const Results& results, Id id) {
  const analysis::Arc& arc = results.graph.arcs[id];
  return {{"caller", value_if(arc.caller != kNone, arc.caller)},
          {"callee", arc.callee},
          {"calls", count(arc.calls)},
          {"total_ns", whole_ns(arc.total_ns)}};
}

Json warning_entry(const Results& results, Id id) { return results.tree.warnings[id]; }

Json filter_entry(const analysis::Filter& filter) {
  if (filter.empty()) return {};
  return {{"thread", filter.threads}, {"focus", filter.focus}, {"hide", filter.hide}};
}

// One entry a line suits grep and diff, and needs no tree of the whole document in memory.
std::string array(const Results& results, std::size_t size, Json (*entry)(const Results&, Id)) {
  std::string text = "[";
  for (Id id = 0; id < size; ++id) {
    text += id == 0 ? "\n  " : ",\n  ";
    text += dump(entry(results, id));
  }
  return text + "]";
}

}  // namespace

std::string json(const Results& results) {
  const analysis::CallGraph& graph = results.graph;
  return fmt::format(
      R"({{"schema": 1,
 "elapsed_ns": {},
 "overhead_ns": {},
 "filter": {},
 "processes": {},
 "functions": {},
 "arcs": {},
 "ranks": {},
 "warnings": {}}}
)",
      whole_ns(graph.running_ns + graph.wait_ns + graph.overhead_ns), whole_ns(graph.overhead_ns),
      dump(filter_entry(results.filtered.filter)),
      array(results, results.profile.processes.size(), process_entry),
      array(results, graph.vertices.size(), function_entry),
      array(results, graph.arcs.size(), arc_entry), ranks_json(results),
      array(results, results.tree.warnings.size(), warning_entry));
}

}  // namespace arcprof::formats
