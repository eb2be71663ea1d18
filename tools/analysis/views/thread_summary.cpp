#include "tools/analysis/views/thread_summary.h"

#include <utility>

namespace arcprof::analysis {

std::vector<ThreadSummary> summarize_threads(const CallTree& tree, const CallGraph& graph) {
  std::vector<Id> first_node(tree.threads.size(), kNone);
  std::vector<Id> next_node(tree.nodes.size());
  for (Id id = 0; id < tree.nodes.size(); ++id) {
    next_node[id] = std::exchange(first_node[tree.nodes[id].thread], id);
  }

  std::vector<ThreadSummary> summaries(tree.threads.size());
  std::vector<double> running_ns(graph.vertex_of.size());  // by function, in one thread
  for (Id thread = 0; thread < summaries.size(); ++thread) {
    ThreadSummary& summary = summaries[thread];
    for (Id id = first_node[thread]; id != kNone; id = next_node[id]) {
      const Node& node = tree.nodes[id];
      summary.thread = thread;
      summary.running_ns += node.self_ns - node.wait_ns;
      summary.wait_ns += node.wait_ns;
      running_ns[node.function] += node.self_ns - node.wait_ns;
    }
    double most_ns = -1;
    for (Id id = first_node[thread]; id != kNone; id = next_node[id]) {
      const double ns = std::exchange(running_ns[tree.nodes[id].function], 0);
      if (ns <= most_ns) continue;
      most_ns = ns;
      summary.hottest = graph.vertex_of[tree.nodes[id].function];
    }
  }
  for (const Call& call : tree.calls) {
    std::optional<std::uint64_t>& calls = summaries[tree.nodes[call.callee].thread].calls;
    if (call.count) calls = calls.value_or(0) + *call.count;
  }
  std::erase_if(summaries, [](const ThreadSummary& summary) { return summary.thread == kNone; });
  return summaries;
}

}  // namespace arcprof::analysis
