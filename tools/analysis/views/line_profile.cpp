#include "tools/analysis/views/line_profile.h"

#include "tools/analysis/tree/counted_arcs.h"
#include "tools/analysis/views/site_shares.h"

namespace arcprof::analysis {

LineProfile sum_by_line(const profile::Profile& profile, const CallTree& tree,
                        const CallGraph& graph) {
  const auto vertex_of = [&](NodeId node) { return graph.vertex_of[tree.nodes[node].function]; };
  const auto if_known = [&](LocationId location) {
    const bool known = location != kNone && !profile.locations[location].back().file.empty();
    return known ? location : kNone;
  };

  LineProfile lines;
  lines.of_vertex.resize(graph.vertices.size());
  for (const LineId id : tree.lines.ids()) {
    const Line& line = tree.lines[id];
    tree.line_values.add_row_to(lines.of_vertex[vertex_of(line.node)].self[if_known(line.location)],
                                id);
  }
  List<NodeId, std::optional<LocationId>> last_site(tree.nodes.size());
  List<NodeId, bool> has_several_sites(tree.nodes.size());
  for (const Call& call : tree.calls) {
    if (call.caller != tree.nodes[call.callee].parent) continue;
    if (last_site[call.callee].value_or(call.site) != call.site)
      has_several_sites[call.callee] = true;
    last_site[call.callee] = call.site;
  }
  const std::vector<SiteShare> shares = site_shares(tree);
  for (std::size_t index = 0; index < shares.size(); ++index) {
    const Call& call = tree.calls[index];
    if (is_only_a_link(profile, tree, call)) continue;
    const bool is_root = call.caller == kNone;
    Places& places = is_root ? lines.of_roots : lines.of_vertex[vertex_of(call.caller)];
    SiteCalls& sum = places.calls[{vertex_of(call.callee), is_root ? kNone : if_known(call.site)}];
    if (call.count) sum.count = sum.count.value_or(0) + *call.count;
    if (call.library_calls != 0) sum.count = sum.count.value_or(0) + call.library_calls;
    sum.total.add(site_totals(tree, call.callee, shares[index]));
    sum.is_share |= has_several_sites[call.callee];
  }
  return lines;
}

}  // namespace arcprof::analysis
