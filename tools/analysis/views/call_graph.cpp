#include "tools/analysis/views/call_graph.h"

#include <llvm/ADT/SCCIterator.h>

#include <algorithm>
#include <functional>

#include "tools/analysis/tree/counted_arcs.h"

namespace arcprof::analysis {

// A vertex, as LLVM's search for strongly connected components wants it.
struct LinkedVertex {
  std::vector<const LinkedVertex*> callees;
};

}  // namespace arcprof::analysis

template <>
struct llvm::GraphTraits<const arcprof::analysis::LinkedVertex*> {
  using NodeRef = const arcprof::analysis::LinkedVertex*;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;

  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef vertex) { return vertex->callees.begin(); }
  static ChildIteratorType child_end(NodeRef vertex) { return vertex->callees.end(); }
};

namespace arcprof::analysis {
namespace {

void add_vertices(const profile::Profile& profile, const CallTree& tree, CallGraph& graph) {
  graph.vertex_of.resize(profile.functions.size());
  for (Sum& sum :
       sum_by(tree, [&](NodeId id) { return tree.nodes[id].function; }, Totals::kOfFunction)) {
    const FunctionId function = tree.nodes[sum.first].function;
    graph.whole.add(sum.self);
    graph.vertex_of[function] = graph.vertices.add({std::move(sum), function});
  }
}

// Samples may divide a counted function's time among the ways to it, but their sum is as sure as it
// was: see tree/callback_paths.h. Only the nodes that hold its calls say how sure that is.
void trust_divided_time(const CallTree& tree, CallGraph& graph) {
  List<VertexId, Tally> counted(graph.vertices.size());
  for (const Node& node : tree.nodes) {
    if (node.counted) counted[graph.vertex_of[node.function]].add(node, node.outermost());
  }
  for (const VertexId id : graph.vertices.ids()) {
    Vertex& vertex = graph.vertices[id];
    if (!vertex.counted) continue;
    if (!counted[id].self_estimated) vertex.self_error_ns = 0;
    if (!counted[id].total_estimated) vertex.total_error_ns = 0;
    vertex.self_estimated = counted[id].self_estimated;
    vertex.total_estimated = counted[id].total_estimated;
  }
}

void add_arcs(const profile::Profile& profile, const CallTree& tree, CallGraph& graph) {
  const auto vertex_of = [&](NodeId id) {
    return id == kNone ? VertexId() : graph.vertex_of[tree.nodes[id].function];
  };
  const std::vector<double> shares = call_shares(tree);
  llvm::DenseMap<std::uint64_t, ArcId> arc_of;
  // Nearly every node's values all go to the arc from its parent, a column at a time.
  List<NodeId, ArcId> sole_arc(tree.nodes.size());
  std::vector<std::pair<std::size_t, ArcId>> shared_calls;
  for (std::size_t index = 0; index < shares.size(); ++index) {
    const Call& call = tree.calls[index];
    if (is_only_a_link(profile, tree, call)) continue;
    const VertexId caller = vertex_of(call.caller);
    const VertexId callee = vertex_of(call.callee);
    Vertex& vertex = graph.vertices[callee];
    ArcId& id = arc_of[key_of(caller, callee)];
    if (id == kNone) {
      id = graph.arcs.add({caller, callee});
      vertex.arcs_in.push_back(id);
      if (caller != kNone) graph.vertices[caller].arcs_out.push_back(id);
    }
    Arc& arc = graph.arcs[id];
    if (shares[index] == 1) {
      sole_arc[call.callee] = id;
    } else if (shares[index] > 0) {
      shared_calls.emplace_back(index, id);
    }
    arc.library_calls += call.library_calls;
    if (!call.count) continue;
    arc.calls = arc.calls.value_or(0) + *call.count;
    if (caller == callee) vertex.calls_to_self += *call.count;
    if (call.slowest_ns > vertex.slowest_ns) {
      vertex.slowest_ns = call.slowest_ns;
      vertex.slowest_at_ns = call.slowest_at_ns;
      vertex.slowest_is_bound = call.slowest_is_bound;
    }
  }

  // Under recursion, a function's self values in one activation are more than its node's.
  Columns<NodeId> nested;
  nested.add_all(tree.self, [&](NodeId id) { return tree.nodes[id].outer; });
  Columns<ArcId> self;
  Columns<ArcId> total;
  const auto arc_into = [&](NodeId id) { return sole_arc[id]; };
  self.add_all(tree.self, arc_into);
  self.add_all(nested, arc_into);
  total.add_all(tree.total, arc_into);
  for (const ArcId id : graph.arcs.ids()) {
    graph.arcs[id].self = self[id];
    graph.arcs[id].total = total[id];
  }
  for (const auto& [index, id] : shared_calls) {
    const NodeId callee = tree.calls[index].callee;
    tree.total.add_row_to(graph.arcs[id].total, callee, shares[index]);
    tree.self.add_row_to(graph.arcs[id].self, callee, shares[index]);
    nested.add_row_to(graph.arcs[id].self, callee, shares[index]);
  }
}

void time_library_calls(CallGraph& graph) {
  for (const Arc& arc : graph.arcs) {
    if (arc.library_calls != 0) graph.vertices[arc.callee].library_ns += arc.total[kRunning];
  }
}

void number_members(CallGraph& graph) {
  for (const CycleId id : graph.cycles.ids()) {
    for (const VertexId member : graph.cycles[id].members) graph.vertices[member].cycle = id;
  }
}

void find_cycles(CallGraph& graph) {
  List<VertexId, LinkedVertex> linked(graph.vertices.size());
  // Sampled arcs stay out: gprof's layout has no place for a member without a count.
  for (const Arc& arc : graph.arcs) {
    if (arc.caller != kNone && arc.calls) linked[arc.caller].callees.push_back(&linked[arc.callee]);
  }
  LinkedVertex root;
  for (const LinkedVertex& vertex : linked) root.callees.push_back(&vertex);
  for (auto component = llvm::scc_begin(&std::as_const(root)); !component.isAtEnd(); ++component) {
    if (component->size() < 2) continue;
    Cycle& cycle = graph.cycles.emplace_back();
    for (const LinkedVertex* member : *component)
      cycle.members.emplace_back(member - linked.data());
  }
  number_members(graph);
}

void measure_cycles(const CallTree& tree, CallGraph& graph) {
  const auto cycle_of = [&](NodeId id) {
    return graph.vertices[graph.vertex_of[tree.nodes[id].function]].cycle;
  };
  const auto key = [&](NodeId id) { return cycle_of(id) == kNone ? kLeaveOut : cycle_of(id); };
  for (const Sum& sum : sum_by(tree, key))
    static_cast<Sum&>(graph.cycles[cycle_of(sum.first)]) = sum;
  for (const Arc& arc : graph.arcs) {
    const CycleId id = graph.vertices[arc.callee].cycle;
    if (id == kNone) continue;
    Cycle& cycle = graph.cycles[id];
    const bool inside = arc.caller != kNone && graph.vertices[arc.caller].cycle == id;
    (inside ? cycle.calls_inside : cycle.calls_from_outside) += arc.calls.value_or(0);
  }
  std::ranges::sort(graph.cycles, std::greater{},
                    [](const Cycle& cycle) { return cycle.total[kElapsed]; });
  number_members(graph);
}

}  // namespace

CallGraph build_call_graph(const profile::Profile& profile, const CallTree& tree) {
  CallGraph graph;
  add_vertices(profile, tree, graph);
  trust_divided_time(tree, graph);
  add_arcs(profile, tree, graph);
  time_library_calls(graph);
  find_cycles(graph);
  if (!graph.cycles.empty()) measure_cycles(tree, graph);
  for (const double ns : tree.overhead_ns) graph.overhead_ns += ns;
  return graph;
}

}  // namespace arcprof::analysis
