#include "tools/analysis/views/rates.h"

#include <algorithm>
#include <set>

#include "tools/analysis/tree/build_tree.h"

namespace arcprof::analysis {

Rates::Rates(profile::Profile& interval)
    : profile_(&interval),
      tree_(build_call_tree(interval)),
      graph_(build_call_graph(interval, tree_)) {}

double Rates::per_second(double value) const {
  return value * 1e9 / std::max(profile_->processes.at(0).elapsed_ns, 1.0);
}

std::vector<Rate> Rates::functions(bool by_thread) const {
  std::vector<Rate> rates;
  if (!by_thread) {
    for (const Vertex& vertex : graph_.vertices) rates.push_back({vertex, vertex.function});
  }
  const auto key = [&](NodeId id) {
    return key_of(tree_.nodes[id].function, tree_.nodes[id].thread);
  };
  for (const Sum& sum : sum_by(tree_, key, Totals::kOfFunction)) {
    const Node& node = tree_.nodes[sum.first];
    if (by_thread) rates.push_back({sum, node.function});
    (by_thread ? rates.back() : rates[graph_.vertex_of[node.function]])
        .threads.push_back(node.thread);
  }
  return rates;
}

std::vector<Rate> Rates::neighbours(FunctionId function, bool callers) const {
  std::vector<Rate> rates;
  if (graph_.vertex_of[function] == kNone) return rates;
  const auto function_of = [&](NodeId id) {
    return id != kNone ? tree_.nodes[id].function : kNone;
  };
  std::set<std::pair<FunctionId, ThreadId>> threads;  // of each neighbour
  for (const Call& call : tree_.calls) {
    if (function_of(callers ? call.callee : call.caller) != function) continue;
    threads.emplace(function_of(callers ? call.caller : call.callee),
                    tree_.nodes[call.callee].thread);
  }
  const Vertex& vertex = graph_.vertices[graph_.vertex_of[function]];
  for (const ArcId id : callers ? vertex.arcs_in : vertex.arcs_out) {
    const Arc& arc = graph_.arcs[id];
    const VertexId other = callers ? arc.caller : arc.callee;
    Rate& rate = rates.emplace_back();
    rate.function = other != kNone ? graph_.vertices[other].function : kNone;
    rate.self = arc.self;
    rate.total = arc.total;
    rate.calls = arc.calls.value_or(0);
    rate.counted = arc.calls.has_value();
    rate.self_estimated = graph_.vertices[arc.callee].self_estimated;
    rate.total_estimated = graph_.vertices[arc.callee].total_estimated;
    for (auto next = threads.lower_bound({rate.function, ThreadId{0}});
         next != threads.end() && next->first == rate.function; ++next) {
      rate.threads.push_back(next->second);
    }
  }
  return rates;
}

}  // namespace arcprof::analysis
