// gprof's flat profile, ranked by running time so that idle threads do not bury the hot spots.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

#include "tools/formats/report_sections.h"
#include "tools/formats/table.h"
#include "tools/formats/text.h"

namespace arcprof::formats {
namespace {

using analysis::Vertex;

constexpr std::size_t kWaitsListed = 5;
constexpr double kNotableWaitPercent = 2;

// The first `limit` vertices by falling `time`, then by calls and name.
template <typename Time>
std::vector<Id> rank(const Results& results, const Names& names, Time time, std::size_t limit) {
  std::vector<Id> ids(names.size());
  std::iota(ids.begin(), ids.end(), Id{0});
  std::ranges::sort(ids, [&](Id left, Id right) {
    const Vertex& a = results.graph.vertices[left];
    const Vertex& b = results.graph.vertices[right];
    return std::forward_as_tuple(std::invoke(time, b), b.calls, names[left].qualified) <
           std::forward_as_tuple(std::invoke(time, a), a.calls, names[right].qualified);
  });
  ids.resize(std::min(ids.size(), limit));
  return ids;
}

std::string marks(const Vertex& vertex, bool estimated) {
  return std::string(vertex.below_resolution ? "!" : "") + (estimated ? "~" : "");
}

std::string calls(const Vertex& vertex) {
  return vertex.calls ? std::to_string(*vertex.calls) : "?";
}

std::string per_call(const Vertex& vertex, double ns, bool estimated) {
  const std::uint64_t count = vertex.calls.value_or(0);
  return count == 0 ? "" : marks(vertex, estimated) + duration(ns / static_cast<double>(count));
}

std::string slowest(const Vertex& vertex) {
  return vertex.slowest_ns > 0 ? duration(vertex.slowest_ns) : "";
}

std::string slowest_at(const Vertex& vertex) {
  return vertex.slowest_ns > 0 ? duration(vertex.slowest_at_ns) : "";
}

std::string legend(const Results& results, const std::vector<Id>& ids) {
  const auto any = [&](auto test) {
    return std::ranges::any_of(ids, [&](Id id) { return test(results.graph.vertices[id]); });
  };
  std::string text;
  if (any([](const Vertex& vertex) { return vertex.self_estimated || vertex.total_estimated; })) {
    text += "  ~ estimated from samples";
  }
  if (any([](const Vertex& vertex) { return !vertex.calls; })) text += "  ? not counted";
  if (any([](const Vertex& vertex) { return vertex.below_resolution; })) {
    text += "  ! calls too short for the clock";
  }
  return text;
}

// Ranking by running time sends these to the bottom, although they may explain a slow run.
std::string longest_waits(const Results& results, const Names& names, std::size_t top) {
  const double elapsed_ns = results.graph.running_ns + results.graph.wait_ns;
  Table table({{"", "waiting"},
               {"", "calls"},
               {"slowest", "call"},
               {"", "at"},
               {"", "object", Table::Align::kLeft},
               {"", "name", Table::Align::kLeft}});
  for (const Id id : rank(results, names, &Vertex::wait_ns, std::min(top, kWaitsListed))) {
    const Vertex& vertex = results.graph.vertices[id];
    if (percent(vertex.wait_ns, elapsed_ns) < kNotableWaitPercent) break;
    table.add({duration(vertex.wait_ns), calls(vertex), slowest(vertex), slowest_at(vertex),
               names[id].object, names[id].name});
  }
  const std::string rows = table.text();
  return rows.empty() ? "" : "Longest waits:\n\n" + rows + "\n";
}

}  // namespace

std::string flat_profile(const Results& results, const Names& names, std::size_t top) {
  const analysis::CallGraph& graph = results.graph;
  const Seconds seconds(graph.running_ns);
  const std::vector<Id> ids = rank(results, names, &Vertex::running_ns, top);
  Table table({{"%", "time"},
               {"cumul.", "seconds"},
               {"self", "seconds"},
               {"", "calls"},
               {"self", "/call"},
               {"total", "/call"},
               {"", "waiting"},
               {"slowest", "call"},
               {"", "at"},
               {"", "object", Table::Align::kLeft},
               {"", "name", Table::Align::kLeft}});
  double cumulative_ns = 0;
  for (const Id id : ids) {
    const Vertex& vertex = graph.vertices[id];
    cumulative_ns += vertex.running_ns();
    table.add({fmt::format("{:.2f}", percent(vertex.running_ns(), graph.running_ns)),
               seconds(cumulative_ns),
               marks(vertex, vertex.self_estimated) + seconds(vertex.running_ns()), calls(vertex),
               per_call(vertex, vertex.running_ns(), vertex.self_estimated),
               per_call(vertex, vertex.total_ns, vertex.total_estimated),
               vertex.wait_ns > 0 ? duration(vertex.wait_ns) : "", slowest(vertex),
               slowest_at(vertex), names[id].object, names[id].name});
  }

  std::string text = longest_waits(results, names, top);
  text += fmt::format("Flat profile:{}\n\n{}", legend(results, ids), table.text());
  if (ids.size() < names.size()) {
    text += fmt::format("({} with {:.2f}% of the time)\n",
                        count_of(names.size() - ids.size(), "more function", "more functions"),
                        percent(graph.running_ns - cumulative_ns, graph.running_ns));
  }
  return text;
}

}  // namespace arcprof::formats
