#include "tools/analysis/views/library_costs.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "names/names.h"
#include "tools/analysis/views/sites.h"
#include "tools/profile/load/code_reader.h"
#include "tools/profile/model/heap_metrics.h"

namespace arcprof::analysis {
namespace {

// A function with more of the whole below it is above nearly everything, and so explains nothing.
constexpr double kTrunkShare = 0.8;

struct CostKind {
  std::string_view name;
  const char* functions;  // glibc adds endings such as _avx2 to some
};

constexpr std::array<CostKind, 8> kCostKinds{{
    {kAllocator,
     "(je_|tc_|mi_|_int_)?(malloc|calloc|realloc|reallocarray|c?free|memalign|posix_memalign|"
     "aligned_alloc)|operator (new|delete)(\\[\\])?"},
    {"system calls for input and output",
     "(p?(read|write)v?|open(at)?|close|lseek|[fl]?stat(at)?|f(data)?sync|(send|recv)(to|from|msg)?"
     "|accept4?|epoll_(p?wait|ctl)|p?poll|p?select)(64)?(_nocancel)?"},
    {"copying and filling memory", "w?(memcpy|mempcpy|memmove|memset)(_.*)?"},
    {"comparing and searching strings",
     "w?(memcmp|memcmpeq|bcmp|memr?chr|strn?(case)?cmp|strn?len|strr?chr|strstr|strcoll)(_.*)?"},
    {"converting numbers and text", "(isoc\\d+_)?v?(f|s|sn|as)?(printf|scanf)(_.*)?|strto.*"},
    {"throwing exceptions", "cxa_(re)?throw|Unwind_(RaiseException|Resume.*)"},
    {"taking and releasing locks", "pthread_(mutex|rwlock|spin)_.*lock"},
    {"reading the clock", "(vdso_)?(clock_gettime|gettimeofday)"},
}};
constexpr Id kInputAndOutput = 1;

// An index into kCostKinds for each function, or kNone.
List<FunctionId, Id> classify_functions(const profile::Profile& profile, const CallGraph& graph) {
  RE2::Set patterns(RE2::DefaultOptions, RE2::ANCHOR_BOTH);
  for (const CostKind& kind : kCostKinds)
    patterns.Add("_*(GI_+)?(libc_)?(" + std::string(kind.functions) + ")(@.*)?", nullptr);
  patterns.Compile();
  List<FunctionId, Id> kinds(profile.functions.size(), kNone);
  for (const Vertex& vertex : graph.vertices) {
    const profile::Function& function = profile.functions[vertex.function];
    std::vector<int> matches;
    if (!patterns.Match(names::bare_name(function.symbol), &matches)) continue;
    const auto kind = static_cast<Id>(std::ranges::min(matches));
    // A program may bring its own allocator, but its own read() is just a namesake.
    if (kCostKinds[kind].name == kAllocator || !is_programs_own(profile, function))
      kinds[vertex.function] = kind;
  }
  return kinds;
}

// For each node, the frame on its stack that gives it a kind, or kNone. What realloc copies is the
// allocator's, so that is the outermost one. But what printf writes is not the cost of converting.
List<NodeId, NodeId> find_kind_entries(const Tree& tree, const List<FunctionId, Id>& kinds) {
  List<NodeId, NodeId> entries;
  for (const NodeId id : tree.nodes.ids()) {
    const NodeId above = entries.translate(tree.nodes[id].parent);
    const Id own = kinds[tree.nodes[id].function];
    const bool is_entry = above == kNone
                              ? own != kNone
                              : own == kInputAndOutput && kinds[tree.nodes[above].function] != own;
    entries.push_back(is_entry ? id : above);
  }
  return entries;
}

Cause largest(const List<VertexId, double>& values) {
  const auto most = std::ranges::max_element(values);
  if (most == values.end() || *most <= 0) return {};
  return {VertexId(most - values.begin()), *most};
}

// Many programs wrap the allocator, in functions such as xmalloc. Those only pass the blame on.
List<VertexId, bool> possible_causes(const profile::Profile& profile, const CallGraph& graph,
                                     bool of_allocating) {
  const RE2 wrapper("(?i)alloc|free");
  List<VertexId, bool> possible;
  for (const Vertex& vertex : graph.vertices) {
    const profile::Function& function = profile.functions[vertex.function];
    possible.push_back(
        is_programs_own(profile, function) &&
        !(of_allocating && RE2::PartialMatch(names::bare_name(function.symbol), wrapper)));
  }
  return possible;
}

// `costs` are each node's own part of the metric that is to be explained.
Cause cause_of(List<NodeId, double> costs, const Tree& tree, const CallGraph& graph,
               MetricId metric, const List<VertexId, bool>& is_possible) {
  const double all = std::accumulate(costs.begin(), costs.end(), 0.0);
  List<NodeId, double> unclaimed = costs;
  List<VertexId, double> direct(graph.vertices.size());
  List<VertexId, double> below(graph.vertices.size());
  for (const NodeId id : tree.nodes.ids().reversed()) {
    const Node& node = tree.nodes[id];
    if (const VertexId vertex = graph.vertex_of[node.function]; is_possible[vertex]) {
      direct[vertex] += std::exchange(unclaimed[id], 0);
      if (node.outermost()) below[vertex] += costs[id];
    }
    if (node.parent == kNone) continue;
    costs[node.parent] += costs[id];
    unclaimed[node.parent] += unclaimed[id];
  }
  Cause cause = largest(direct);
  if (cause.value > all / 2) return cause;
  double least_total = kTrunkShare * graph.whole[metric];
  for (const VertexId id : below.ids()) {
    if (below[id] <= all / 2 || graph.vertices[id].total[metric] > least_total) continue;
    cause = {id, below[id]};
    least_total = graph.vertices[id].total[metric];
  }
  return cause;
}

}  // namespace

std::vector<LibraryCost> find_library_costs(const profile::Profile& profile, const Tree& tree,
                                            const CallGraph& graph, MetricId metric, double least) {
  const List<FunctionId, Id> kinds = classify_functions(profile, graph);
  const List<NodeId, NodeId> entries = find_kind_entries(tree, kinds);
  std::vector<LibraryCost> found;
  for (Id kind = 0; kind < kCostKinds.size(); ++kind) {
    LibraryCost cost{.kind = kCostKinds[kind].name};
    List<NodeId, double> costs(tree.nodes.size());
    List<VertexId, double> entered(graph.vertices.size());
    for (const NodeId id : tree.nodes.ids()) {
      if (entries[id] == kNone || kinds[tree.nodes[entries[id]].function] != kind) continue;
      costs[id] = tree.self.at(id, metric);
      cost.value += costs[id];
      cost.estimated |= costs[id] > 0 && tree.nodes[id].self_estimated;
      entered[graph.vertex_of[tree.nodes[entries[id]].function]] += costs[id];
    }
    if (cost.value <= 0 || cost.value < least) continue;
    cost.entry = largest(entered).vertex;
    cost.cause = cause_of(std::move(costs), tree, graph, metric,
                          possible_causes(profile, graph, cost.kind == kAllocator));
    found.push_back(cost);
  }
  return found;
}

Cause find_cause(const profile::Profile& profile, const Tree& tree, const CallGraph& graph,
                 MetricId metric) {
  List<NodeId, double> costs;
  for (const NodeId id : tree.nodes.ids()) costs.push_back(tree.self.at(id, metric));
  const bool of_allocating = profile::is_heap_metric(profile.metrics[metric].name);
  return cause_of(std::move(costs), tree, graph, metric,
                  possible_causes(profile, graph, of_allocating));
}

bool is_programs_own(const profile::Profile& profile, const profile::Function& function) {
  return !function.placeholder && !is_standard_function(function.symbol) &&
         (function.object == kNone ||
          !profile::is_system_library(profile.objects[function.object].path));
}

}  // namespace arcprof::analysis
