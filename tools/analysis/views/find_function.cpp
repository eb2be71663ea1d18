#include "tools/analysis/views/find_function.h"

#include <algorithm>

#include "names/names.h"

namespace arcprof::analysis {
namespace {

bool names_loosely(const std::string& query, const std::string& symbol) {
  return ("::" + names::bare_name(symbol)).ends_with("::" + query);
}

std::string without_place(const std::string& query, const std::string& object,
                          const std::string& file) {
  for (const std::string& place : {"@" + object, "@" + base_name(file)}) {
    if (query.ends_with(place)) return query.substr(0, query.size() - place.size());
  }
  return query;
}

}  // namespace

std::vector<VertexId> find_functions(const profile::Profile& profile, const CallGraph& graph,
                                     const std::vector<FunctionName>& names,
                                     const std::string& query) {
  std::vector<VertexId> exact;
  std::vector<VertexId> loose;
  for (const VertexId id : graph.vertices.ids()) {
    const profile::Function& function = profile.functions[graph.vertices[id].function];
    const std::string wanted = without_place(query, names[id].object, function.file);
    if (wanted == names[id].name || wanted == function.name || wanted == function.symbol) {
      exact.push_back(id);
    } else if (names_loosely(wanted, function.symbol)) {
      loose.push_back(id);
    }
  }
  return exact.empty() ? loose : exact;
}

bool is_inlined_in(const profile::Location& frames, const std::string& query) {
  const auto is_wanted = [&](const profile::SourceFrame& frame) {
    return frame.function == query || names::full_name(frame.function) == query ||
           names_loosely(query, without_template_arguments(frame.function));
  };
  return std::any_of(frames.begin(), frames.end() - 1, is_wanted);
}

std::vector<VertexId> find_inliners(const profile::Profile& profile, const LineProfile& lines,
                                    const std::string& query) {
  const auto inlines_it = [&](const auto& entry) {
    return entry.first != kNone && is_inlined_in(profile.locations[entry.first], query);
  };
  std::vector<VertexId> found;
  for (const VertexId id : lines.of_vertex.ids()) {
    if (std::ranges::any_of(lines.of_vertex[id].self, inlines_it)) found.push_back(id);
  }
  return found;
}

}  // namespace arcprof::analysis
