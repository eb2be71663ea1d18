// gprof's flat profile, ranked by running time so that idle threads do not bury the hot spots.
#include <fmt/core.h>

#include <algorithm>

#include "tools/analysis/views/wait_kinds.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::Vertex;

constexpr std::size_t kWaitsListed = 5;
constexpr double kNotableWaitPercent = 2;
constexpr double kVisibleWaitPercent = 0.5;
constexpr std::size_t kFirstRareColumn = 7;  // the error bars, the waiting and the slowest call
constexpr std::size_t kRareColumns = 5;

std::vector<Id> rank_functions(const Results& results, const Names& names, MetricId metric,
                               std::size_t limit, SortKey key) {
  const MetricId of_total = results.chosen_or(kElapsed).id;
  std::vector<RowFigures> rows;
  rows.reserve(names.size());
  for (const VertexId id : results.graph.vertices.ids()) {
    rows.emplace_back(id, results.graph.vertices[id],
                      key == SortKey::kName ? names[id].name : names[id].qualified, metric,
                      of_total);
  }
  return rank(std::move(rows), key, limit);
}

std::string per_call(const Measure& measure, const Vertex& vertex, double value,
                     const std::string& marks) {
  if (vertex.calls == 0 || measure.id == kCalls) return "";
  return marks + measure.brief(value / static_cast<double>(vertex.calls));
}

// Only the time below those callers whose calls are counted.
std::string per_library_call(const Measure& measure, const Vertex& vertex) {
  if (vertex.library_ns <= 0 || (measure.id != kRunning && measure.id != kElapsed)) return "";
  return "~" + duration(vertex.library_ns / static_cast<double>(vertex.library_calls));
}

std::string slowest(const Vertex& vertex) {
  if (vertex.slowest_ns <= 0) return "";
  return (vertex.slowest_is_bound ? ">=" : "") + duration(vertex.slowest_ns);
}

std::string slowest_at(const Vertex& vertex) {
  return vertex.slowest_ns > 0 ? duration(vertex.slowest_at_ns) : "";
}

// Ranking by running time sends these to the bottom, although they may explain a slow run.
std::string longest_waits(const Results& results, const Names& names,
                          const ReportOptions& options) {
  const analysis::CallGraph& graph = results.graph;
  const double busy_ns = graph.whole[kRunning] + analysis::waiting_without_idle(graph.whole);
  std::vector<RowFigures> waiters;
  for (const VertexId id : graph.vertices.ids()) {
    const double ns = analysis::stalled_time(graph.vertices[id].self);
    if (percent(ns, busy_ns) < kNotableWaitPercent) continue;
    waiters.emplace_back(id, graph.vertices[id], names[id].qualified, kWaiting, kWaiting).self = ns;
  }
  Table table({{"", stall_metric(results)},
               {"", "kind", kLeft},
               {"", "calls"},
               {"slowest", "call", kRight, 2},
               {"", "at", kRight, 3},
               {"", "object", kLeft, 4},
               {"", "name", kLeft}});
  for (const Id id :
       rank(std::move(waiters), SortKey::kSelf, std::min(options.top, kWaitsListed))) {
    const Vertex& vertex = graph.vertices[id];
    table.add({duration(analysis::stalled_time(vertex.self)), stall_label(vertex.self),
               Marks().calls(vertex), slowest(vertex), slowest_at(vertex), names[id].object,
               names[id].name});
  }
  const std::string rows = table.text(options.terminal);
  return rows.empty() ? "" : Marks().title("Longest waits:", options.terminal) + rows + "\n";
}

}  // namespace

std::string flat_profile(const Results& results, const Names& names, const ReportOptions& options) {
  const Measure self = results.chosen_or(kRunning);
  Measure total = results.chosen_or(kElapsed);
  total.whole = self.whole;  // so that both have the same decimals
  const bool with_total = options.sort == SortKey::kTotal || results.chosen != kNone;
  std::vector<Id> ids = rank_functions(results, names, self.id, options.top, options.sort);
  // A screen shows only what has content.
  const bool on_screen = options.terminal.present();
  if (shows_only_content(options)) {
    std::erase_if(ids, [&](Id id) { return is_negligible(self, results.graph.vertices[id]); });
  }
  const double least_wait_ns = on_screen && options.sort != SortKey::kWait
                                   ? results.graph.whole[kElapsed] * kVisibleWaitPercent / 100
                                   : 0;
  Table table({{"%", self.metric.is_time() ? "time" : "all"},
               {"cumul.", self.unit(), kRight, 9},
               {"self", self.unit()},
               {"total", self.unit()},
               {"", "calls"},
               {"self", "/call", kRight, 2},
               {"total", "/call", kRight, 1},
               {"self", "error", kRight, 3},
               {"total", "error", kRight, 8},
               {"", "waiting", kRight, options.sort == SortKey::kWait ? 0 : 4},
               {"slowest", "call", kRight, 6},
               {"", "at", kRight, 7},
               {"", "object", kLeft, 5},
               {"", "name", kLeft}});
  Marks marks;
  double cumulative = 0;
  for (const Id id : ids) {
    const Vertex& vertex = results.graph.vertices[id];
    const double share = self.share(vertex.self[self.id]);
    cumulative += vertex.self[self.id];
    table.add({fmt::format("{:.2f}", share), on_screen ? "" : self.plain(cumulative),
               marks.self(self, vertex), with_total ? marks.total(total, vertex) : "",
               self.id == kCalls ? "" : marks.calls(vertex),
               per_call(self, vertex, vertex.self[self.id], self.self_marks(vertex)),
               !total.has_totals ? ""
                                 : marks.note(per_call(total, vertex, vertex.total[total.id],
                                                       total.total_marks(vertex)) +
                                              per_library_call(total, vertex)),
               marks.note(self.self_error(vertex)),
               with_total || vertex.calls > 0 ? marks.note(total.total_error(vertex)) : "",
               self.id == kWaiting || vertex.self[kWaiting] < least_wait_ns
                   ? ""
                   : waiting(vertex.self[kWaiting]),
               slowest(vertex), slowest_at(vertex), names[id].object, names[id].name},
              heat(share));
  }
  for (std::size_t rare = 0; on_screen && rare < kRareColumns; ++rare)
    table.clear_if_sparse(kFirstRareColumn + rare);

  const bool with_waits = options.sort != SortKey::kWait && self.id == kRunning;
  std::string text = with_waits ? longest_waits(results, names, options) : "";
  text += marks.title("Flat profile:", options.terminal,
                      self.id == total.id
                          ? std::vector{self.noun()}
                          : std::vector<std::string>{"self is running time", "total adds waiting"});
  text += table.text(options.terminal);
  if (ids.size() < names.size()) {
    text += options.terminal.paragraph(fmt::format(
        "({} with {:.2f}% of the {}{})",
        count_of(names.size() - ids.size(), "more function", "more functions"),
        self.share(self.whole - cumulative), self.metric.is_time() ? "time" : self.noun(),
        ids.size() < options.top ? "; --top N or a pipe shows them" : ""));
  }
  return text;
}

}  // namespace arcprof::formats
