#include "tools/analysis/merge/ranks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string_view>

#include "tools/analysis/views/names.h"

namespace arcprof::analysis {
namespace {

using profile::Profile;

constexpr std::size_t kMostGapsNamed = 8;

// A stack excerpt may end before it reaches the MPI function, so the libraries below count too.
bool is_mpi(const Profile& profile, const profile::Function& function) {
  static constexpr std::array<std::string_view, 11> kLibraries = {
      "libmpi.",  "libmpich", "libopen-pal.", "libopen-rte.", "mca_",      "libmca_",
      "libpmix.", "libucp.",  "libuct.",      "libucs.",      "libfabric."};
  if (function.instrumented || function.object == kNone) return false;
  const std::string object = base_name(profile.objects[function.object].path);
  return function.symbol.starts_with("PMPI_") || function.symbol.starts_with("MPI_") ||
         std::ranges::any_of(kLibraries, [&](auto start) { return object.starts_with(start); });
}

// For each node, how much of its self time is MPI's. Samples do not see a rank that has given up
// its core inside MPI; that wait lies with the caller, beside its own sleeps and I/O.
List<NodeId, double> mpi_times(const Profile& profile, const CallTree& tree) {
  std::vector<bool> mpi_function;
  mpi_function.reserve(profile.functions.size());
  for (const profile::Function& function : profile.functions)
    mpi_function.push_back(is_mpi(profile, function));
  std::vector<bool> inside(tree.nodes.size());
  List<NodeId, double> mpi_ns(tree.nodes.size());
  for (const NodeId id : tree.nodes.ids()) {
    const Node& node = tree.nodes[id];
    const bool below = node.parent != kNone && inside[node.parent];
    inside[id] =
        mpi_function[node.function] || (below && !profile.functions[node.function].instrumented);
    if (!inside[id]) continue;
    mpi_ns[id] = tree.self.at(id, kElapsed);
    if (below || node.parent == kNone) continue;
    const Values caller = tree.self[node.parent];
    mpi_ns[node.parent] = std::max(0.0, caller[kWaiting] - caller[profile::kLibraryCallWaiting]);
  }
  return mpi_ns;
}

template <typename Figure>
void add(OverRanks<Figure>& over, Figure figure, const std::vector<Rank>& ranks) {
  const bool first = ranks.size() == 1;
  if (first || figure < over.least) {
    over.least = figure;
    over.least_rank = ranks.back().number;
  }
  if (first || figure > over.most) {
    over.most = figure;
    over.most_rank = ranks.back().number;
  }
  over.mean += (static_cast<double>(figure) - over.mean) / static_cast<double>(ranks.size());
}

void add_rank(const Profile& profile, const CallGraph& graph,
              const std::vector<const ProcessFigures*>& processes, RankSummary& summary) {
  const profile::Process& first = profile.processes[processes.front()->process];
  Rank& rank = summary.ranks.emplace_back(Rank{*first.rank, first.host});
  struct Figures {
    std::uint64_t calls = 0;
    double self = 0;
    double total = 0;
    double waiting_ns = 0;
  };
  List<VertexId, Figures> sums(graph.vertices.size());
  for (const ProcessFigures* process : processes) {
    rank.all_ns += process->all_ns;
    rank.mpi_ns += process->mpi_ns;
    for (Id row = 0; row < process->functions.size(); ++row) {
      const VertexId vertex = graph.vertex_of[process->functions[row]];
      if (vertex == kNone) continue;
      sums[vertex].calls += process->calls[row];
      sums[vertex].self += process->self.at(row, summary.metric);
      sums[vertex].total += process->total.at(row, summary.metric);
      sums[vertex].waiting_ns += summary.only_elapsed ? 0 : process->self.at(row, kWaiting);
    }
  }
  add(summary.own_ns, rank.own_ns(), summary.ranks);
  for (const VertexId vertex : sums.ids()) {
    FunctionOverRanks& function = summary.of_vertex[vertex];
    add(function.calls, sums[vertex].calls, summary.ranks);
    add(function.self, sums[vertex].self, summary.ranks);
    add(function.total, sums[vertex].total, summary.ranks);
    add(function.waiting_ns, sums[vertex].waiting_ns, summary.ranks);
  }
}

}  // namespace

std::vector<ProcessFigures> measure_ranks(const Profile& profile, const CallTree& tree,
                                          const Filtered& filtered) {
  std::vector<ProcessFigures> processes;
  std::map<ProcessId, Id> entry_of_process;
  List<ThreadId, Id> entry_of_thread(profile.threads.size(), kNone);
  for (const ThreadId id : profile.threads.ids()) {
    const profile::Thread& thread = profile.threads[id];
    if (thread.merged || !filtered.has_thread(id) || !profile.processes[thread.process].rank)
      continue;
    const auto [place, fresh] = entry_of_process.try_emplace(thread.process, processes.size());
    if (fresh) processes.emplace_back().process = thread.process;
    entry_of_thread[id] = place->second;
  }
  if (processes.empty()) return processes;

  const auto entry_of = [&](NodeId id) { return entry_of_thread[tree.nodes[id].thread]; };
  const auto key = [&](NodeId id) {
    return entry_of(id) == kNone ? kLeaveOut : key_of(entry_of(id), tree.nodes[id].function);
  };
  for (const Sum& sum : sum_by(tree, key, Totals::kOfFunction)) {
    ProcessFigures& process = processes[entry_of(sum.first)];
    const auto row = static_cast<Id>(process.functions.size());
    process.functions.push_back(tree.nodes[sum.first].function);
    process.calls.push_back(sum.calls);
    for (const MetricId metric : sum.total.metrics()) {
      if (profile.metrics[metric].internal) continue;
      process.self.add(row, metric, sum.self[metric]);
      process.total.add(row, metric, sum.total[metric]);
    }
  }
  const List<NodeId, double> mpi_ns = mpi_times(profile, tree);
  for (const NodeId id : tree.nodes.ids()) {
    if (entry_of(id) == kNone) continue;
    // Nothing tells whether a wait that has no place was in MPI, or was an idle thread's.
    const Node& node = tree.nodes[id];
    const bool has_no_place = profile.functions[node.function].placeholder && node.parent == kNone;
    processes[entry_of(id)].all_ns += tree.self.at(id, has_no_place ? kRunning : kElapsed);
    processes[entry_of(id)].mpi_ns += has_no_place ? 0 : mpi_ns[id];
  }
  return processes;
}

RankSummary summarize_ranks(const Profile& profile, const CallTree& tree, const CallGraph& graph,
                            const Filtered& filtered, MetricId metric) {
  RankSummary summary;
  summary.only_elapsed = std::ranges::any_of(tree.merged_ranks, &ProcessFigures::only_elapsed);
  summary.metric = summary.only_elapsed ? kElapsed : metric;
  summary.lost_to_filter =
      tree.merged_ranks.empty() && std::ranges::any_of(profile.threads, [&](const auto& thread) {
        return thread.merged && profile.processes[thread.process].rank;
      });
  if (summary.lost_to_filter) return summary;

  const std::vector<ProcessFigures> measured = measure_ranks(profile, tree, filtered);
  std::map<std::uint32_t, std::vector<const ProcessFigures*>> by_rank;
  for (const auto* processes : {&measured, &tree.merged_ranks}) {
    for (const ProcessFigures& process : *processes)
      by_rank[*profile.processes[process.process].rank].push_back(&process);
  }
  if (!by_rank.empty()) summary.of_vertex.resize(graph.vertices.size());
  for (const auto& [number, processes] : by_rank) add_rank(profile, graph, processes, summary);
  return summary;
}

std::string missing_ranks(const std::vector<profile::Process>& processes) {
  std::set<std::uint64_t> present;
  std::uint64_t size = 0;
  for (const profile::Process& process : processes) {
    if (!process.rank) continue;
    present.insert(*process.rank);
    size = std::max({size, std::uint64_t{process.ranks}, std::uint64_t{*process.rank} + 1});
  }
  present.insert(size);
  std::string text;
  std::size_t gaps = 0;
  std::uint64_t expected = 0;
  for (const std::uint64_t rank : present) {
    if (rank != expected) {
      if (++gaps > kMostGapsNamed) return text + ", ...";
      text += fmt::format("{}{}", text.empty() ? "" : ", ", expected);
      if (rank - expected > 1) text += fmt::format("-{}", rank - 1);
    }
    expected = rank + 1;
  }
  return text;
}

}  // namespace arcprof::analysis
