#include "tools/analysis/views/object_summary.h"

#include <algorithm>
#include <functional>
#include <map>

namespace arcprof::analysis {

std::vector<ObjectSummary> summarize_objects(const profile::Profile& profile, const Tree& tree,
                                             const CallGraph& graph, MetricId metric) {
  const auto function_of = [&](VertexId vertex) -> const profile::Function& {
    return profile.functions[graph.vertices[vertex].function];
  };

  std::map<ObjectId, ObjectSummary> by_object;
  const auto object_of = [&](NodeId id) {
    return profile.functions[tree.nodes[id].function].object;
  };
  for (const Sum& sum : sum_by(tree, object_of, Totals::kNotNeeded))
    by_object[object_of(sum.first)] = {sum, object_of(sum.first)};
  for (const VertexId vertex : graph.vertices.ids())
    ++by_object[function_of(vertex).object].functions;

  std::map<ObjectId, std::map<VertexId, double>> by_caller;
  for (const Arc& arc : graph.arcs) {
    const ObjectId object = function_of(arc.callee).object;
    if (arc.caller != kNone && function_of(arc.caller).object == object) continue;
    by_object[object].calls_in += arc.calls.value_or(0);
    if (arc.caller != kNone && function_of(arc.caller).instrumented) {
      by_caller[object][arc.caller] += arc.total[metric];
    }
  }
  for (const auto& [object, callers] : by_caller) {
    by_object[object].main_caller =
        std::ranges::max_element(callers, {}, [](const auto& each) { return each.second; })->first;
  }

  std::vector<ObjectSummary> summaries;
  summaries.reserve(by_object.size());
  for (const auto& [object, summary] : by_object) summaries.push_back(summary);
  std::ranges::sort(summaries, std::greater{},
                    [&](const ObjectSummary& summary) { return summary.self[metric]; });
  return summaries;
}

}  // namespace arcprof::analysis
