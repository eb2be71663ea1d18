// gprof's flat profile, ranked by running time so that idle threads do not bury the hot spots.
#include <fmt/core.h>

#include <algorithm>

#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::Vertex;

constexpr std::size_t kWaitsListed = 5;
constexpr double kNotableWaitPercent = 2;
constexpr std::size_t kHottestListed = 3;
constexpr double kNotableRunningPercent = 1;

std::vector<Id> rank_functions(const Results& results, const Names& names, SortKey key,
                               std::size_t limit) {
  std::vector<RowFigures> rows;
  rows.reserve(names.size());
  for (Id id = 0; id < names.size(); ++id) {
    const Vertex& vertex = results.graph.vertices[id];
    rows.push_back({id, vertex.running_ns(), vertex.total_ns, vertex.wait_ns, vertex.calls,
                    key == SortKey::kName ? names[id].name : names[id].qualified});
  }
  return rank(std::move(rows), key, limit);
}

std::string per_call(const Vertex& vertex, double ns, const std::string& marks) {
  const std::uint64_t count = vertex.calls.value_or(0);
  return count == 0 ? "" : marks + duration(ns / static_cast<double>(count));
}

std::string slowest(const Vertex& vertex) {
  return vertex.slowest_ns > 0 ? duration(vertex.slowest_ns) : "";
}

std::string slowest_at(const Vertex& vertex) {
  return vertex.slowest_ns > 0 ? duration(vertex.slowest_at_ns) : "";
}

// Ranking by running time sends these to the bottom, although they may explain a slow run.
std::string longest_waits(const Results& results, const Names& names,
                          const ReportOptions& options) {
  const double elapsed_ns = results.graph.running_ns + results.graph.wait_ns;
  Table table({{"", "waiting"},
               {"", "calls"},
               {"slowest", "call", kRight, 2},
               {"", "at", kRight, 3},
               {"", "object", kLeft, 1},
               {"", "name", kLeft}});
  Marks marks;
  for (const Id id :
       rank_functions(results, names, SortKey::kWait, std::min(options.top, kWaitsListed))) {
    const Vertex& vertex = results.graph.vertices[id];
    if (percent(vertex.wait_ns, elapsed_ns) < kNotableWaitPercent) break;
    table.add({duration(vertex.wait_ns), marks.calls(vertex.calls), slowest(vertex),
               slowest_at(vertex), names[id].object, names[id].name});
  }
  const std::string rows = table.text(options.terminal);
  return rows.empty() ? "" : Marks().title("Longest waits:", options.terminal) + rows + "\n";
}

}  // namespace

std::string hottest(const Results& results, const Names& names, const Terminal& terminal) {
  const analysis::CallGraph& graph = results.graph;
  std::string text;
  const auto add = [&](std::string_view label, const std::string& figure, Style style, Id id) {
    const std::string start = fmt::format("{:>6} in ", figure);
    const std::size_t used = label.size() + start.size();
    text += terminal.paint(Style::kTitle, label) + terminal.paint(style, start) +
            fit_name(names[id].qualified, terminal.width - std::min(terminal.width, used)) + "\n";
  };
  for (const Id id : rank_functions(results, names, SortKey::kSelf, kHottestListed)) {
    const Vertex& vertex = graph.vertices[id];
    const double share = percent(vertex.running_ns(), graph.running_ns);
    if (share < kNotableRunningPercent && !text.empty()) break;
    add(text.empty() ? "Hottest:  " : "          ",
        fmt::format("{}{:.1f}%", Marks().time(vertex.self_estimated, vertex.below_resolution),
                    share),
        heat(share), id);
  }
  if (graph.wait_ns > graph.running_ns) {
    const Id id = rank_functions(results, names, SortKey::kWait, 1).front();
    add("Waiting:  ", duration(graph.vertices[id].wait_ns), Style::kPlain, id);
  }
  return text;
}

std::string flat_profile(const Results& results, const Names& names, const ReportOptions& options) {
  const analysis::CallGraph& graph = results.graph;
  const Seconds seconds(graph.running_ns);
  const std::vector<Id> ids = rank_functions(results, names, options.sort, options.top);
  Table table({{"%", "time"},
               {"cumul.", "seconds", kRight, 7},
               {"self", "seconds"},
               {"total", "seconds"},
               {"", "calls"},
               {"self", "/call", kRight, 4},
               {"total", "/call", kRight, 2},
               {"", "waiting", kRight, options.sort == SortKey::kWait ? 0 : 3},
               {"slowest", "call", kRight, 5},
               {"", "at", kRight, 6},
               {"", "object", kLeft, 1},
               {"", "name", kLeft}});
  Marks marks;
  double cumulative_ns = 0;
  for (const Id id : ids) {
    const Vertex& vertex = graph.vertices[id];
    const double share = percent(vertex.running_ns(), graph.running_ns);
    const std::string self_marks = marks.time(vertex.self_estimated, vertex.below_resolution);
    const std::string total_marks = marks.time(vertex.total_estimated, vertex.below_resolution);
    cumulative_ns += vertex.running_ns();
    table.add({fmt::format("{:.2f}", share), seconds(cumulative_ns),
               self_marks + seconds(vertex.running_ns()),
               options.sort == SortKey::kTotal ? total_marks + seconds(vertex.total_ns) : "",
               marks.calls(vertex.calls), per_call(vertex, vertex.running_ns(), self_marks),
               per_call(vertex, vertex.total_ns, total_marks), waiting(vertex.wait_ns),
               slowest(vertex), slowest_at(vertex), names[id].object, names[id].name},
              heat(share));
  }

  std::string text = options.sort == SortKey::kWait ? "" : longest_waits(results, names, options);
  text += marks.title("Flat profile:", options.terminal) + table.text(options.terminal);
  if (ids.size() < names.size()) {
    text += options.terminal.paragraph(
        fmt::format("({} with {:.2f}% of the time)",
                    count_of(names.size() - ids.size(), "more function", "more functions"),
                    percent(graph.running_ns - cumulative_ns, graph.running_ns)));
  }
  return text;
}

}  // namespace arcprof::formats
