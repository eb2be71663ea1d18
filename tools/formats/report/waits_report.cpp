// What threads wait for, and in which functions.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "tools/analysis/views/wait_kinds.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::WaitKind;

constexpr std::size_t kWaitersOfAKind = 5;
constexpr double kNotableWaiterPercent = 1;

// The longest first, but idle always last.
std::vector<WaitKind> kinds_in_order(const Values& whole) {
  std::vector<WaitKind> kinds;
  for (const WaitKind kind : analysis::kWaitKinds) {
    if (analysis::waiting_of(whole, kind) > 0) kinds.push_back(kind);
  }
  std::ranges::sort(kinds, {}, [&](WaitKind kind) {
    return std::tuple(kind == WaitKind::kIdle, -analysis::waiting_of(whole, kind), kind);
  });
  return kinds;
}

std::string kinds_table(const Values& whole, const Terminal& terminal) {
  Table table({{"", "%"}, {"", "time"}, {"", "kind", kLeft}, {"", "waiting", kLeft}});
  for (const WaitKind kind : kinds_in_order(whole)) {
    const double ns = analysis::waiting_of(whole, kind);
    const double share = percent(ns, analysis::waiting_without_idle(whole));
    table.add({kind != WaitKind::kIdle ? fmt::format("{:.1f}", share) : "", duration(ns),
               std::string(analysis::label_of(kind)), std::string(analysis::meaning_of(kind))});
  }
  return Marks().title("Waits by kind:", terminal, {"the percentages leave out idle time"}) +
         table.text(terminal);
}

// Preemption is the machine's doing, so no function is listed for it.
std::string waiters_table(const Results& results, const Names& names,
                          const ReportOptions& options) {
  const analysis::CallGraph& graph = results.graph;
  const bool is_cut = options.top == ReportOptions::kUnlimited;
  Table table({{"", "kind", kLeft, 0, 5},
               {"", "time"},
               {"% of", "kind"},
               {"", "calls", kRight, 2},
               {"", "object", kLeft, 1},
               {"", "name", kLeft}});
  for (const WaitKind kind : kinds_in_order(graph.whole)) {
    if (kind == WaitKind::kPreempted) continue;
    std::vector<std::pair<double, VertexId>> waiters;
    for (const VertexId id : graph.vertices.ids()) {
      if (const double ns = analysis::waiting_of(graph.vertices[id].self, kind); ns > 0)
        waiters.emplace_back(ns, id);
    }
    std::ranges::sort(waiters, std::greater());
    waiters.resize(std::min(waiters.size(), is_cut ? kWaitersOfAKind : options.top));
    for (const auto& [ns, id] : waiters) {
      const double share = percent(ns, analysis::waiting_of(graph.whole, kind));
      if (is_cut && share < kNotableWaiterPercent) break;
      table.add({std::string(analysis::label_of(kind)), duration(ns), fmt::format("{:.1f}", share),
                 Marks().calls(graph.vertices[id]), names[id].object, names[id].name});
    }
  }
  const std::string rows = table.text(options.terminal);
  return rows.empty() ? "" : "\n" + Marks().title("Functions that wait:", options.terminal) + rows;
}

}  // namespace

std::string waits_report(const Results& results, const Names& names, const ReportOptions& options) {
  if (kinds_in_order(results.graph.whole).empty()) return "No thread has waited.\n";
  return kinds_table(results.graph.whole, options.terminal) +
         waiters_table(results, names, options);
}

}  // namespace arcprof::formats
