// How evenly each function's work is spread over the threads that ran it.
#include <fmt/core.h>

#include <algorithm>

#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

constexpr std::size_t kSpreadsOnTerminal = 20;

// For each function, its sum in each thread that ran it.
using ThreadSums = List<VertexId, std::vector<analysis::Sum>>;

// A tree that several threads have used would pass for one busy thread, and is left out.
ThreadSums sum_by_function_and_thread(const Results& results) {
  const auto& nodes = results.tree.nodes;
  const auto key = [&](NodeId id) {
    return results.profile.threads[nodes[id].thread].pooled > 1
               ? analysis::kLeaveOut
               : profile::key_of(nodes[id].thread, nodes[id].function);
  };
  ThreadSums sums(results.graph.vertices.size());
  for (analysis::Sum& sum : analysis::sum_by(results.tree, key, analysis::Totals::kOfFunction))
    sums[results.graph.vertex_of[nodes[sum.first].function]].push_back(std::move(sum));
  return sums;
}

Table::Row spread_row(const Results& results, const std::vector<analysis::Sum>& sums,
                      const std::string& name, Marks& marks) {
  const Measure measure = results.chosen_or(kRunning);
  const auto self = [&](const analysis::Sum& sum) { return sum.self[measure.id]; };
  const auto [idlest, busiest] = std::ranges::minmax_element(sums, {}, self);
  const auto [least, most] = std::ranges::minmax_element(
      sums, {}, [&](const analysis::Sum& sum) { return sum.total[measure.id]; });
  const auto [fewest, most_calls] = std::ranges::minmax_element(
      sums, {},
      [](const analysis::Sum& sum) { return sum.counted ? sum.calls : sum.library_calls; });
  analysis::Sum mean;
  for (const analysis::Sum& sum : sums) {
    mean.add(sum);
    mean.self.add(sum.self, 1 / static_cast<double>(sums.size()));
  }
  const profile::Thread& thread =
      results.profile.threads[results.tree.nodes[busiest->first].thread];
  return {std::to_string(sums.size()),
          marks.self(measure, *idlest, &Measure::brief),
          marks.self(measure, mean, &Measure::brief),
          marks.self(measure, *busiest, &Measure::brief),
          thread.merged || self(*busiest) <= 0 ? "-" : std::to_string(thread.tid),
          marks.total(measure, *least, &Measure::brief),
          marks.total(measure, *most, &Measure::brief),
          marks.calls(*fewest),
          marks.calls(*most_calls),
          name};
}

}  // namespace

std::string thread_spread_report(const Results& results, const Names& /*names*/,
                                 const ReportOptions& options) {
  const Measure measure = results.chosen_or(kRunning);
  const ThreadSums sums = sum_by_function_and_thread(results);
  const std::vector<std::string> names = distinct_names(results, options.names);
  std::vector<RowFigures> rows;
  for (const VertexId id : sums.ids()) {
    if (sums[id].size() > 1)
      rows.emplace_back(id, results.graph.vertices[id], names[id], measure.id, measure.id);
  }
  if (rows.empty()) return "";

  Table table({{"", "threads"},
               {"self", "min"},
               {"self", "mean", kRight, 1},
               {"self", "max"},
               {"busiest", "tid", kRight, 2},
               {"total", "min", kRight, 4},
               {"total", "max", kRight, 4},
               {"calls", "min", kRight, 3},
               {"calls", "max", kRight, 3},
               {"", "name", kLeft}});
  const Terminal& terminal = options.terminal;
  const std::size_t all = rows.size();
  const bool is_cut = terminal.present() && options.top == ReportOptions::kUnlimited;
  const std::vector<Id> ids =
      rank(std::move(rows), options.sort, is_cut ? kSpreadsOnTerminal : options.top);
  Marks marks;
  for (const Id id : ids) table.add(spread_row(results, sums[id], names[id], marks));
  std::string text = marks.title("Functions over threads:", terminal, {measure.noun()}) +
                     table.text(terminal) + left_out(all, ids.size(), "function");
  if (std::ranges::any_of(results.profile.threads,
                          [](const auto& each) { return each.pooled > 1; }))
    text += terminal.paragraph("(the rows above that sum several threads are left out here)");
  return text;
}

}  // namespace arcprof::formats
