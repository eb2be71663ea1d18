#include "tools/analysis/views/library_costs.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>

#include "names/names.h"
#include "tools/analysis/views/sites.h"
#include "tools/profile/load/code_reader.h"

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

class CostFinder {
 public:
  CostFinder(const profile::Profile& profile, const Tree& tree, const CallGraph& graph,
             MetricId metric)
      : profile_(profile),
        tree_(tree),
        graph_(graph),
        metric_(metric),
        kinds_(classify_functions(profile, graph)) {
    // What realloc copies is the allocator's. What printf writes is not the cost of converting.
    for (const NodeId id : tree.nodes.ids()) {
      const Node& node = tree.nodes[id];
      const NodeId above = entries_.translate(node.parent);
      const Id own = kinds_[node.function];
      const bool is_entry =
          own != kNone &&
          (above == kNone || (own == kInputAndOutput && kind_of(node.parent) != own));
      entries_.push_back(is_entry ? id : above);
      if (kind_of(id) != kNone) values_[kind_of(id)] += tree.self.at(id, metric);
    }
  }

  [[nodiscard]] double value(Id kind) const { return values_[kind]; }

  [[nodiscard]] LibraryCost explain(Id kind) const {
    LibraryCost cost{.kind = kCostKinds[kind].name, .value = values_[kind]};
    const List<VertexId, bool> may_be_cause = possible_causes(cost.kind);
    // For each node, its subtree's part of the cost, and the part that no possible cause is nearer.
    List<NodeId, double> below(tree_.nodes.size());
    List<NodeId, double> unclaimed(tree_.nodes.size());
    List<VertexId, double> entered(graph_.vertices.size());
    List<VertexId, double> direct(graph_.vertices.size());
    List<VertexId, double> total(graph_.vertices.size());
    for (const NodeId id : tree_.nodes.ids().reversed()) {
      const Node& node = tree_.nodes[id];
      if (const double self = tree_.self.at(id, metric_); kind_of(id) == kind && self > 0) {
        below[id] += self;
        unclaimed[id] += self;
        entered[vertex_of(entries_[id])] += self;
        cost.estimated |= node.self_estimated;
      }
      if (kind_of(id) == kNone && may_be_cause[vertex_of(id)]) {
        direct[vertex_of(id)] += std::exchange(unclaimed[id], 0);
        if (node.outermost()) total[vertex_of(id)] += below[id];
      }
      if (node.parent == kNone) continue;
      below[node.parent] += below[id];
      unclaimed[node.parent] += unclaimed[id];
    }
    cost.entry = largest(entered);
    cost.cause = largest(direct);
    if (cost.cause == kNone) return cost;
    cost.caused = direct[cost.cause];
    if (const VertexId outer = smallest_with_most(total, cost.value);
        cost.caused <= cost.value / 2 && outer != kNone) {
      cost.cause = outer;
      cost.caused = total[outer];
    }
    return cost;
  }

 private:
  [[nodiscard]] Id kind_of(NodeId id) const {
    return entries_[id] != kNone ? kinds_[tree_.nodes[entries_[id]].function] : Id{kNone};
  }

  [[nodiscard]] VertexId vertex_of(NodeId id) const {
    return graph_.vertex_of[tree_.nodes[id].function];
  }

  // Many programs wrap the allocator, in functions such as xmalloc. Those only pass the blame on.
  [[nodiscard]] List<VertexId, bool> possible_causes(std::string_view kind) const {
    const RE2 wrapper("(?i)alloc|free");
    List<VertexId, bool> possible;
    for (const Vertex& vertex : graph_.vertices) {
      const profile::Function& function = profile_.functions[vertex.function];
      possible.push_back(
          is_programs_own(profile_, function) &&
          (kind != kAllocator || !RE2::PartialMatch(names::bare_name(function.symbol), wrapper)));
    }
    return possible;
  }

  static VertexId largest(const List<VertexId, double>& values) {
    const auto most = std::ranges::max_element(values);
    return *most > 0 ? VertexId(most - values.begin()) : VertexId(kNone);
  }

  [[nodiscard]] VertexId smallest_with_most(const List<VertexId, double>& parts, double all) const {
    VertexId found = kNone;
    double least = kTrunkShare * graph_.whole[metric_];
    for (const VertexId id : parts.ids()) {
      if (parts[id] <= all / 2 || graph_.vertices[id].total[metric_] > least) continue;
      found = id;
      least = graph_.vertices[id].total[metric_];
    }
    return found;
  }

  const profile::Profile& profile_;
  const Tree& tree_;
  const CallGraph& graph_;
  MetricId metric_;
  List<FunctionId, Id> kinds_;
  List<NodeId, NodeId> entries_;  // the frame on each node's stack that gives it its kind
  std::array<double, kCostKinds.size()> values_{};
};

}  // namespace

std::vector<LibraryCost> find_library_costs(const profile::Profile& profile, const Tree& tree,
                                            const CallGraph& graph, MetricId metric, double least) {
  const CostFinder finder(profile, tree, graph, metric);
  std::vector<LibraryCost> costs;
  for (Id kind = 0; kind < kCostKinds.size(); ++kind) {
    if (finder.value(kind) > 0 && finder.value(kind) >= least)
      costs.push_back(finder.explain(kind));
  }
  return costs;
}

bool is_programs_own(const profile::Profile& profile, const profile::Function& function) {
  return !function.placeholder && !is_standard_function(function.symbol) &&
         (function.object == kNone ||
          !profile::is_system_library(profile.objects[function.object].path));
}

}  // namespace arcprof::analysis
