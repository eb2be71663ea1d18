// Orders of functions for a linker, which keep the hot code on few pages.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "tools/formats/export/writers.h"
#include "tools/profile/load/code_reader.h"
#include "tools/profile/model/work_metrics.h"
#include "tools/support/error.h"

namespace arcprof::formats {
namespace {

// A callee joins its caller only if neither is this many times hotter than the other.
constexpr double kGreatestContrast = 100;

// A linker reads words and lines, and takes a line that starts with # for a comment.
bool is_linkable(const Results& results, VertexId vertex) {
  const profile::Function& function = results.function(vertex);
  return !function.placeholder && !function.region && !function.inlined &&
         function.object != kNone && !function.symbol.empty() &&
         !profile::is_system_library(results.profile.objects[function.object].path) &&
         (function.instrumented || !results.profile.objects[function.object].instrumented ||
          results.graph.vertices[vertex].library_calls == 0) &&
         std::ranges::none_of(function.symbol,
                              [](unsigned char c) { return c <= ' ' || c == '#' || c == 0x7f; });
}

// A short function may have no sample, so its share of the calls counts as much as that of the
// time.
List<VertexId, double> heat_of(const Results& results) {
  const MetricId work = results.profile.metrics.find(profile::kWork);
  const Measure measure = results.chosen_or(work != kNone ? work : kRunning);
  const Measure calls = results.measure(kCalls);
  List<VertexId, double> heat;
  for (const analysis::Vertex& vertex : results.graph.vertices) {
    heat.push_back(measure.share(vertex.self[measure.id]) +
                   (results.chosen == kNone ? calls.share(vertex.self[kCalls]) : 0));
  }
  return heat;
}

// Or kNone.
VertexId busiest_caller(const Results& results, VertexId callee) {
  VertexId busiest = kNone;
  std::pair<std::uint64_t, double> most;
  for (const ArcId id : results.graph.vertices[callee].arcs_in) {
    const analysis::Arc& arc = results.graph.arcs[id];
    const std::pair weight(arc.calls.value_or(0), arc.total[kRunning]);
    if (arc.caller == kNone || arc.caller == callee || weight <= most) continue;
    busiest = arc.caller;
    most = weight;
  }
  return busiest;
}

}  // namespace

// Call-chain clustering (Ottoni and Maher, 2017): from the hottest on, each function's cluster goes
// behind that of its busiest caller.
std::string order(const Results& results, const ExportOptions& /*options*/) {
  const List<VertexId, double> heat = heat_of(results);
  std::vector<VertexId> hottest;
  for (const VertexId id : results.graph.vertices.ids()) {
    if (is_linkable(results, id)) hottest.push_back(id);
  }
  if (hottest.empty()) throw Error("the profile has no function of the program to put in order");
  std::ranges::sort(hottest, {}, [&](VertexId id) {
    return std::pair(-heat[id], std::string_view(results.function(id).symbol));
  });

  std::vector<std::vector<VertexId>> clusters;
  List<VertexId, Id> cluster_of(heat.size(), kNone);
  for (const VertexId id : hottest) {
    cluster_of[id] = clusters.size();
    clusters.push_back({id});
  }
  for (const VertexId id : hottest) {
    const VertexId caller = busiest_caller(results, id);
    if (caller == kNone || cluster_of[caller] == kNone || cluster_of[caller] == cluster_of[id] ||
        results.function(caller).object != results.function(id).object ||
        std::max(heat[id], heat[caller]) > kGreatestContrast * std::min(heat[id], heat[caller])) {
      continue;
    }
    for (const VertexId member : std::exchange(clusters[cluster_of[id]], {})) {
      cluster_of[member] = cluster_of[caller];
      clusters[cluster_of[caller]].push_back(member);
    }
  }

  std::string text;
  std::set<std::string_view> written;
  for (const VertexId id : hottest) {
    for (const VertexId member : std::exchange(clusters[cluster_of[id]], {})) {
      const std::string& symbol = results.function(member).symbol;
      if (written.insert(symbol).second) text += symbol + "\n";
    }
  }
  return text;
}

std::string call_graph_order(const Results& results, const ExportOptions& /*options*/) {
  std::map<std::pair<std::string_view, std::string_view>, std::uint64_t> calls;
  for (const analysis::Arc& arc : results.graph.arcs) {
    if (arc.caller == kNone || arc.caller == arc.callee || arc.calls.value_or(0) == 0 ||
        !is_linkable(results, arc.caller) || !is_linkable(results, arc.callee) ||
        results.function(arc.caller).object != results.function(arc.callee).object) {
      continue;
    }
    calls[{results.function(arc.caller).symbol, results.function(arc.callee).symbol}] +=
        arc.calls.value_or(0);
  }
  if (calls.empty()) {
    throw Error(
        "the profile has no counted call within one executable or library; `export order` needs "
        "none");
  }
  std::string text;
  for (const auto& [arc, count] : calls)
    text += fmt::format("{} {} {}\n", arc.first, arc.second, count);
  return text;
}

}  // namespace arcprof::formats
