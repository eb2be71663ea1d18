// The parts of the report that compare a job's ranks.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "tools/analysis/merge/ranks.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::FunctionOverRanks;
using analysis::Rank;
using analysis::RankSummary;

RankSummary summarize(const Results& results) {
  return analysis::summarize_ranks(results.profile, results.tree, results.graph, results.filtered,
                                   results.chosen_or(kElapsed).id);
}

std::string name_slowest(const RankSummary& summary) {
  const analysis::OverRanks<double>& own = summary.own_ns;
  const Rank& slowest = *std::ranges::find(summary.ranks, own.most_rank, &Rank::number);
  std::set<std::string_view> hosts;
  for (const Rank& rank : summary.ranks) hosts.insert(rank.host);
  const bool uses_mpi = std::ranges::any_of(summary.ranks, &Rank::mpi_ns);
  return fmt::format(
      "{} on {}. The slowest is rank {}, on {}, with {}{}; the mean is {}, and the least {}.",
      summary.ranks.size(), count_of(hosts.size(), "host", "hosts"), slowest.number,
      printable(slowest.host), duration(own.most), uses_mpi ? " outside MPI" : "",
      duration(own.mean), duration(own.least));
}

std::vector<Id> order(const RankSummary& summary, const Names& names, SortKey sort) {
  const auto key = [&](Id id) {
    const FunctionOverRanks& function = summary.of_vertex[id];
    return sort == SortKey::kName        ? 0
           : sort == SortKey::kTotal     ? function.total.most
           : sort == SortKey::kCallCount ? static_cast<double>(function.calls.most)
           : sort == SortKey::kWait      ? function.waiting_ns.most
                                         : function.self.most;
  };
  std::vector<Id> ids(names.size());
  std::iota(ids.begin(), ids.end(), Id{0});
  std::ranges::sort(
      ids, {}, [&](Id id) { return std::pair(-key(id), std::string_view(names[id].qualified)); });
  return ids;
}

std::string times(const Results& results, const RankSummary& summary, const Names& names,
                  const std::vector<Id>& ids, const ReportOptions& options) {
  const Measure measure = results.measure(summary.metric);
  const std::string& metric = measure.metric.name;
  const bool by_wait = options.sort == SortKey::kWait && !summary.only_elapsed;
  Table table({{metric, "self min"},
               {metric, "self mean", kRight, 4},
               {metric, "self max"},
               {"slowest", "rank"},
               {metric, "total min", kRight, 2},
               {metric, "total mean", kRight, 1},
               {metric, "total max"},
               {"slowest", "rank"},
               {"waiting", "self max"},
               {"", "object", kLeft, 3},
               {"", "name", kLeft}});
  Marks marks;
  for (std::size_t row = 0; row < std::min(ids.size(), options.top); ++row) {
    const Id id = ids[row];
    const analysis::Vertex& vertex = results.graph.vertices[id];
    const FunctionOverRanks& function = summary.of_vertex[id];
    Table::Row cells;
    for (const auto& [over, estimated] : {std::pair(function.self, vertex.self_estimated),
                                          {function.total, vertex.total_estimated}}) {
      for (const double value : {over.least, over.mean, over.most})
        cells.push_back(
            marks.note((estimated && measure.metric.sampled ? "~" : "") + measure.brief(value)));
      cells.push_back(over.most > 0 ? std::to_string(over.most_rank) : "-");
    }
    cells.insert(cells.end(), {by_wait ? duration(function.waiting_ns.most) : "", names[id].object,
                               names[id].name});
    table.add(std::move(cells));
  }
  std::string text =
      marks.title(measure.metric.is_time() ? "Time over ranks:" : "Over ranks:", options.terminal,
                  {measure.id == kElapsed ? "waiting included" : measure.noun()}) +
      table.text(options.terminal) + left_out(ids.size(), options.top, "function");
  if (summary.only_elapsed && (options.sort == SortKey::kWait || results.chosen != kNone)) {
    text += options.terminal.paragraph(
        "(An older arcprof merged these ranks, and kept only their elapsed times. Merge the "
        "recorded files again for any other metric.)");
  }
  return text;
}

std::string calls(const RankSummary& summary, const Names& names, std::vector<Id> ids,
                  const ReportOptions& options) {
  std::erase_if(ids, [&](Id id) {
    return summary.of_vertex[id].calls.least == summary.of_vertex[id].calls.most;
  });
  if (ids.empty()) return "";
  Table table({{"calls", "min"},
               {"calls", "mean"},
               {"calls", "max"},
               {"busiest", "rank"},
               {"", "object", kLeft, 1},
               {"", "name", kLeft}});
  for (std::size_t row = 0; row < std::min(ids.size(), options.top); ++row) {
    const analysis::OverRanks<std::uint64_t>& count = summary.of_vertex[ids[row]].calls;
    table.add({std::to_string(count.least), fmt::format("{:.1f}", count.mean),
               std::to_string(count.most), std::to_string(count.most_rank), names[ids[row]].object,
               names[ids[row]].name});
  }
  return "\n" + options.terminal.paint(Style::kTitle, "Calls that differ between ranks:") + "\n\n" +
         table.text(options.terminal) + left_out(ids.size(), options.top, "function");
}

}  // namespace

std::string ranks_heading(const Results& results, const Terminal& terminal) {
  const RankSummary summary = summarize(results);
  const std::string missing = analysis::missing_ranks(results.profile.processes);
  std::string text;
  if (summary.lost_to_filter) {
    text = "not compared, since a merged file's figures for each rank cannot be filtered.";
  } else if (summary.ranks.size() > 1) {
    text = name_slowest(summary);
  } else if (!summary.ranks.empty() && !missing.empty()) {
    text = fmt::format("only rank {}.", summary.ranks.front().number);
  } else {
    return "";
  }
  if (!missing.empty()) text += fmt::format(" Missing from these profiles: rank {}.", missing);
  return terminal.paragraph(text, "Ranks:    ");
}

std::string ranks_report(const Results& results, const Names& names, const ReportOptions& options) {
  const RankSummary summary = summarize(results);
  if (summary.ranks.size() < 2) return "";
  const bool can_sort = !summary.only_elapsed || options.sort != SortKey::kWait;
  const std::vector<Id> ids = order(summary, names, can_sort ? options.sort : SortKey::kSelf);
  return times(results, summary, names, ids, options) + calls(summary, names, ids, options);
}

}  // namespace arcprof::formats
