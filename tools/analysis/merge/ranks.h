// How the work of a cluster's job is spread over its ranks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/analysis/filter/filter.h"
#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

// For each process that has a rank and threads of its own, which those of a merged file have not.
std::vector<ProcessFigures> measure_ranks(const profile::Profile& profile, const CallTree& tree,
                                          const Filtered& filtered = {});

// All the processes that have one number.
struct Rank {
  std::uint32_t number = 0;
  std::string host;
  double all_ns = 0;  // over its threads
  double mpi_ns = 0;

  // Ranks that wait for each other all take equally long, so this is what tells them apart.
  [[nodiscard]] double own_ns() const { return all_ns - mpi_ns; }
};

// A rank that never ran the function counts as 0. Of equal ranks, the lowest is named.
template <typename Figure>
struct OverRanks {
  Figure least{};
  double mean = 0;
  Figure most{};
  std::uint32_t least_rank = 0;
  std::uint32_t most_rank = 0;
};

struct FunctionOverRanks {
  OverRanks<std::uint64_t> calls;
  OverRanks<double> self;  // these two of RankSummary::metric
  OverRanks<double> total;
  OverRanks<double> waiting_ns;  // in the function itself
};

struct RankSummary {
  std::vector<Rank> ranks;  // in order; empty outside a job
  OverRanks<double> own_ns;
  MetricId metric = kElapsed;
  List<VertexId, FunctionOverRanks> of_vertex;
  bool only_elapsed = false;    // an older release merged some rank, and kept no other metric
  bool lost_to_filter = false;  // a merged file's figures cannot be filtered, so there are none
};

RankSummary summarize_ranks(const profile::Profile& profile, const CallTree& tree,
                            const CallGraph& graph, const Filtered& filtered, MetricId metric);

// Such as "2, 5-7", for the ranks of the job that no process has. Empty if there are none.
std::string missing_ranks(const std::vector<profile::Process>& processes);

}  // namespace arcprof::analysis
