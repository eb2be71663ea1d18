#include "tools/formats/export/ranks_json.h"

#include <fmt/format.h>

#include "tools/analysis/merge/ranks.h"
#include "tools/formats/common/text.h"
#include "tools/support/json_value.h"

namespace arcprof::formats {
namespace {

template <typename Figure>
Json over_ranks(const analysis::OverRanks<Figure>& over) {
  Json entry{{"min", over.least},
             {"mean", over.mean},
             {"max", over.most},
             {"min_rank", over.least_rank},
             {"max_rank", over.most_rank}};
  if constexpr (std::is_floating_point_v<Figure>) {
    for (const char* time : {"min", "mean", "max"}) entry[time] = whole_ns(entry[time]);
  }
  return entry;
}

}  // namespace

std::string ranks_json(const Results& results) {
  const analysis::RankSummary summary =
      analysis::summarize_ranks(results.profile, results.tree, results.graph, results.filtered);
  if (summary.ranks.empty()) return "null";
  std::vector<std::string> ranks;
  ranks.reserve(summary.ranks.size());
  for (const analysis::Rank& rank : summary.ranks) {
    ranks.push_back(dump({{"rank", rank.number},
                          {"host", rank.host},
                          {"time_ns", whole_ns(rank.all_ns)},
                          {"mpi_ns", whole_ns(rank.mpi_ns)}}));
  }
  std::vector<std::string> functions;
  for (Id id = 0; id < summary.of_vertex.size(); ++id) {
    const analysis::FunctionOverRanks& function = summary.of_vertex[id];
    const bool counted = results.graph.vertices[id].calls.has_value();
    functions.push_back(dump({{"id", id},
                              {"name", results.function(id).name},
                              {"calls", counted ? over_ranks(function.calls) : Json()},
                              {"self_ns", over_ranks(function.self_ns)},
                              {"total_ns", over_ranks(function.total_ns)}}));
  }
  return fmt::format("{{\"slowest\": {},\n  \"each\": [\n   {}],\n  \"functions\": [\n   {}]}}",
                     summary.own_ns.most_rank, fmt::join(ranks, ",\n   "),
                     fmt::join(functions, ",\n   "));
}

}  // namespace arcprof::formats
