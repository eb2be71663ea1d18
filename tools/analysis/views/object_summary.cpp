#include "tools/analysis/views/object_summary.h"

#include <algorithm>
#include <functional>
#include <map>

namespace arcprof::analysis {

std::vector<ObjectSummary> summarize_objects(const profile::Profile& profile,
                                             const CallGraph& graph) {
  const auto function_of = [&](Id vertex) -> const profile::Function& {
    return profile.functions[graph.vertices[vertex].function];
  };

  std::map<Id, ObjectSummary> by_object;
  for (const Vertex& vertex : graph.vertices) {
    ObjectSummary& summary = by_object[profile.functions[vertex.function].object];
    ++summary.functions;
    summary.running_ns += vertex.running_ns();
    summary.wait_ns += vertex.wait_ns;
    if (vertex.calls) summary.calls = summary.calls.value_or(0) + *vertex.calls;
  }

  std::map<Id, std::map<Id, double>> time_by_caller;
  for (const Arc& arc : graph.arcs) {
    const Id object = function_of(arc.callee).object;
    if (arc.caller != kNone && function_of(arc.caller).object == object) continue;
    by_object[object].calls_in += arc.calls.value_or(0);
    if (arc.caller != kNone && function_of(arc.caller).instrumented) {
      time_by_caller[object][arc.caller] += arc.total_ns;
    }
  }
  for (const auto& [object, callers] : time_by_caller) {
    by_object[object].main_caller =
        std::ranges::max_element(callers, {}, [](const auto& each) { return each.second; })->first;
  }

  std::vector<ObjectSummary> summaries;
  for (auto& [object, summary] : by_object) {
    summary.object = object;
    summaries.push_back(summary);
  }
  std::ranges::sort(summaries, std::greater{}, &ObjectSummary::running_ns);
  return summaries;
}

}  // namespace arcprof::analysis
