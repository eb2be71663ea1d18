#include "tools/formats/report/ranks_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "tools/analysis/merge/ranks.h"
#include "tools/formats/common/text.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::FunctionOverRanks;
using analysis::Rank;
using analysis::RankSummary;

RankSummary summarize(const Results& results) {
  return analysis::summarize_ranks(results.profile, results.tree, results.graph, results.filtered);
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
    return sort == SortKey::kName    ? 0
           : sort == SortKey::kTotal ? function.total_ns.most
           : sort == SortKey::kCalls ? static_cast<double>(function.calls.most)
                                     : function.self_ns.most;
  };
  std::vector<Id> ids(names.size());
  std::iota(ids.begin(), ids.end(), Id{0});
  std::ranges::sort(
      ids, {}, [&](Id id) { return std::pair(-key(id), std::string_view(names[id].qualified)); });
  return ids;
}

std::string rest(std::size_t all, std::size_t top) {
  return all <= top ? ""
                    : fmt::format("({})\n", count_of(all - top, "more function", "more functions"));
}

std::string times(const Results& results, const RankSummary& summary, const Names& names,
                  const std::vector<Id>& ids, const ReportOptions& options) {
  Table table({{"self", "min"},
               {"self", "mean"},
               {"self", "max"},
               {"slowest", "rank"},
               {"total", "min", kRight, 2},
               {"total", "mean", kRight, 1},
               {"total", "max"},
               {"slowest", "rank"},
               {"", "object", kLeft, 3},
               {"", "name", kLeft}});
  bool estimated = false;
  for (std::size_t row = 0; row < std::min(ids.size(), options.top); ++row) {
    const Id id = ids[row];
    const analysis::Vertex& vertex = results.graph.vertices[id];
    Table::Row cells;
    for (const auto& [time, mark] :
         {std::pair(summary.of_vertex[id].self_ns, vertex.self_estimated),
          {summary.of_vertex[id].total_ns, vertex.total_estimated}}) {
      for (const double ns : {time.least, time.mean, time.most})
        cells.push_back((mark ? "~" : "") + duration(ns));
      cells.push_back(time.most > 0 ? std::to_string(time.most_rank) : "-");
      estimated |= mark;
    }
    cells.insert(cells.end(), {names[id].object, names[id].name});
    table.add(std::move(cells));
  }
  return options.terminal.paint(Style::kTitle, "Time over ranks:") + "  waiting included" +
         (estimated ? "  ~ estimated from samples" : "") + "\n\n" + table.text(options.terminal) +
         rest(ids.size(), options.top);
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
         table.text(options.terminal) + rest(ids.size(), options.top);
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
  const std::vector<Id> ids = order(summary, names, options.sort);
  return times(results, summary, names, ids, options) + calls(summary, names, ids, options);
}

}  // namespace arcprof::formats
