#include "tools/analysis/views/call_graph.h"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "tools/analysis/tree/tree_walk.h"
#include "tools/analysis/views/components.h"

namespace arcprof::analysis {
namespace {

// For each outermost node, its function's self time in the whole subtree. Under recursion that is
// more than the node's own.
std::vector<double> activation_self_times(const CallTree& tree, std::size_t function_count) {
  const std::vector<Node>& nodes = tree.nodes;
  // In depth-first order, a nested node belongs to its function's latest outermost node.
  std::vector<double> self_ns(nodes.size());
  std::vector<Id> activation(function_count, kNone);
  const auto enter = [&](Id id) {
    Id& outermost = activation[nodes[id].function];
    if (nodes[id].outermost || outermost == kNone) outermost = id;
    self_ns[outermost] += nodes[id].self_ns;
  };
  walk_in_depth(nodes, enter, [](Id /*left*/) {});
  return self_ns;
}

void add_vertices(const profile::Profile& profile, const CallTree& tree, CallGraph& graph) {
  graph.vertex_of.assign(profile.functions.size(), kNone);
  for (const Node& node : tree.nodes) {
    Id& id = graph.vertex_of[node.function];
    if (id == kNone) {
      id = static_cast<Id>(graph.vertices.size());
      graph.vertices.emplace_back().function = node.function;
    }
    Vertex& vertex = graph.vertices[id];
    vertex.self_ns += node.self_ns;
    vertex.wait_ns += node.wait_ns;
    vertex.self_estimated = vertex.self_estimated || node.self_estimated;
    if (node.outermost) {
      vertex.total_ns += node.total_ns;
      vertex.total_estimated = vertex.total_estimated || node.total_estimated;
    }
  }
  for (Vertex& vertex : graph.vertices) {
    // The sums were added up in different orders, so they may be out by a rounding error.
    vertex.wait_ns = std::min(vertex.wait_ns, vertex.self_ns);
    vertex.total_ns = std::max(vertex.total_ns, vertex.self_ns);
    graph.running_ns += vertex.running_ns();
    graph.wait_ns += vertex.wait_ns;
  }
}

void add_arcs(const CallTree& tree, CallGraph& graph) {
  const std::vector<double> self_ns = activation_self_times(tree, graph.vertex_of.size());
  std::unordered_map<std::uint64_t, Id> arc_of;
  for (const Call& call : tree.calls) {
    const Node& node = tree.nodes[call.callee];
    const Id caller =
        call.caller == kNone ? kNone : graph.vertex_of[tree.nodes[call.caller].function];
    const Id callee = graph.vertex_of[node.function];
    const auto [entry, is_new] = arc_of.try_emplace((std::uint64_t{caller} << 32U) | callee,
                                                    static_cast<Id>(graph.arcs.size()));
    if (is_new) {
      graph.arcs.push_back({.caller = caller, .callee = callee, .calls = std::nullopt});
      graph.vertices[callee].arcs_in.push_back(entry->second);
      if (caller != kNone) graph.vertices[caller].arcs_out.push_back(entry->second);
    }
    Arc& arc = graph.arcs[entry->second];
    if (call.count) arc.calls = arc.calls.value_or(0) + *call.count;
    arc.total_ns += call.total_ns;
    if (node.total_ns > 0) {
      arc.self_ns += call.total_ns * std::min(1.0, self_ns[call.callee] / node.total_ns);
    }
  }
}

void count_calls(const CallTree& tree, CallGraph& graph) {
  std::vector<std::uint64_t> short_calls(graph.vertices.size());
  for (const Call& call : tree.calls) {
    if (!call.count) continue;
    const Node& node = tree.nodes[call.callee];
    const Id id = graph.vertex_of[node.function];
    Vertex& vertex = graph.vertices[id];
    vertex.calls = vertex.calls.value_or(0) + *call.count;
    if (call.caller != kNone && tree.nodes[call.caller].function == node.function) {
      vertex.calls_to_self += *call.count;
    }
    if (node.below_resolution) short_calls[id] += *call.count;
    if (call.slowest_ns > vertex.slowest_ns) {
      vertex.slowest_ns = call.slowest_ns;
      vertex.slowest_at_ns = call.slowest_at_ns;
    }
  }
  for (Id id = 0; id < graph.vertices.size(); ++id) {
    Vertex& vertex = graph.vertices[id];
    vertex.below_resolution = short_calls[id] > vertex.calls.value_or(0) / 2;
  }
}

void number_members(CallGraph& graph) {
  for (Id id = 0; id < graph.cycles.size(); ++id) {
    for (const Id member : graph.cycles[id].members) graph.vertices[member].cycle = id;
  }
}

void find_cycles(CallGraph& graph) {
  // Sampled arcs stay out: gprof's layout has no place for a member without a count.
  std::vector<std::vector<Id>> successors(graph.vertices.size());
  for (const Arc& arc : graph.arcs) {
    if (arc.caller != kNone && arc.calls) successors[arc.caller].push_back(arc.callee);
  }
  for (std::vector<Id>& members : strong_components(successors)) {
    if (members.size() > 1) graph.cycles.push_back({.members = std::move(members)});
  }
  number_members(graph);
}

void measure_cycles(const CallTree& tree, CallGraph& graph) {
  const auto cycle_of_node = [&](Id node) {
    return node == kNone ? kNone : graph.vertices[graph.vertex_of[tree.nodes[node].function]].cycle;
  };
  for (Id id = 0; id < tree.nodes.size(); ++id) {
    const Id cycle = cycle_of_node(id);
    if (cycle == kNone) continue;
    const Node& node = tree.nodes[id];
    graph.cycles[cycle].self_ns += node.self_ns;
    // A path that leaves a cycle never comes back to it, so no time counts twice.
    if (cycle_of_node(node.parent) != cycle) graph.cycles[cycle].total_ns += node.total_ns;
  }
  for (const Arc& arc : graph.arcs) {
    const Id id = graph.vertices[arc.callee].cycle;
    if (id == kNone) continue;
    Cycle& cycle = graph.cycles[id];
    const bool inside = arc.caller != kNone && graph.vertices[arc.caller].cycle == id;
    (inside ? cycle.calls_inside : cycle.calls_from_outside) += arc.calls.value_or(0);
  }
  std::ranges::sort(graph.cycles, std::greater{}, &Cycle::total_ns);
  number_members(graph);
}

}  // namespace

CallGraph build_call_graph(const profile::Profile& profile, const CallTree& tree) {
  CallGraph graph;
  add_vertices(profile, tree, graph);
  add_arcs(tree, graph);
  count_calls(tree, graph);
  find_cycles(graph);
  measure_cycles(tree, graph);
  for (const ThreadTime& thread : tree.threads) graph.overhead_ns += thread.overhead_ns;
  return graph;
}

}  // namespace arcprof::analysis
