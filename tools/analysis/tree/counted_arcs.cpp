#include "tools/analysis/tree/counted_arcs.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace arcprof::analysis {
namespace {

using profile::CountedArc;

class ArcPlacer {
 public:
  ArcPlacer(const profile::Profile& profile, const ArcPlaces& places, CallTree& tree)
      : profile_(profile),
        places_(places),
        tree_(tree),
        library_calls_(profile.metrics.find(profile::kLibraryCalls)) {}

  void run() {
    const std::size_t sampled_nodes = tree_.nodes.size();
    index_contexts();
    for (const CountedArc& arc : profile_.arcs) add(arc);
    std::erase_if(tree_.calls, [](const Call& call) { return call.callee == kNone; });
    // A function that was entered before a fork or a reset has time, and is known to have no call.
    for (NodeId id(0); id < sampled_nodes; id = NodeId(id + 1)) {
      if (profile_.functions[tree_.nodes[id].function].light)
        counting_node(tree_.nodes[id].thread, tree_.nodes[id].function);
    }
    call_uncalled_nodes();
  }

 private:
  void index_contexts() {
    if (profile_.unknown_caller == kNone) return;
    for (const profile::ContextId id : profile_.contexts.ids()) {
      const profile::Context& context = profile_.contexts[id];
      if (context.function != kNone)
        first_context_.try_emplace(key_of(context.thread, context.function), places_.node_of[id]);
    }
    for (std::size_t index = 0; index < tree_.calls.size(); ++index) {
      const Call& call = tree_.calls[index];
      const Node& callee = tree_.nodes[call.callee];
      if (call.count)
        calls_[{key_of(callee.thread, call.caller), callee.function}].push_back(index);
    }
  }

  NodeId counting_node(ThreadId thread, FunctionId function) {
    if (function == kNone) return kNone;
    if (const auto known = first_context_.find(key_of(thread, function));
        known != first_context_.end()) {
      return known->second;
    }
    const NodeId top = places_.child(thread, kNone, profile_.unknown_caller);
    return function == profile_.unknown_caller ? top : places_.child(thread, top, function);
  }

  void add(const CountedArc& arc) {
    const ThreadId thread = profile_.contexts[arc.context].thread;
    switch (arc.kind) {
      case CountedArc::Kind::kLight:
        return tree_.calls.push_back({counting_node(thread, arc.caller),
                                      counting_node(thread, arc.callee), arc.site, arc.calls});
      case CountedArc::Kind::kFromLight:
        return take_calls_from_context(thread, arc);
      case CountedArc::Kind::kLibraryByCaller:
        return add_library_calls(thread, counting_node(thread, arc.caller), arc);
      case CountedArc::Kind::kLibraryByContext:
        return add_library_calls(thread, places_.node_of[arc.context], arc);
    }
  }

  void add_library_calls(ThreadId thread, NodeId caller, const CountedArc& arc) {
    if (caller == kNone || library_calls_ == kNone) return;
    Call call{caller, places_.child(thread, caller, arc.callee), arc.site, std::nullopt};
    call.library_calls = arc.calls;
    tree_.calls.push_back(call);
    tree_.line_values.add(places_.line(caller, arc.site), library_calls_,
                          static_cast<double>(arc.calls));
  }

  void take_calls_from_context(ThreadId thread, const CountedArc& arc) {
    const NodeId caller = counting_node(thread, arc.caller);
    std::uint64_t left = arc.calls;
    for (const std::size_t index :
         calls_[{key_of(thread, places_.node_of[arc.context]), arc.callee}]) {
      Call& old = tree_.calls[index];
      const std::uint64_t calls = old.callee == kNone ? 0 : std::min(left, old.count.value_or(0));
      if (calls == 0) continue;
      Call moved = old;
      moved.caller = caller;
      moved.site = arc.site;
      moved.count = calls;
      moved.weight_ns *= static_cast<double>(calls) / static_cast<double>(old.count.value_or(1));
      old.weight_ns -= moved.weight_ns;
      old.count = old.count.value_or(0) - calls;
      if (old.count == 0) old.callee = kNone;
      left -= calls;
      tree_.calls.push_back(moved);
    }
  }

  void call_uncalled_nodes() {
    if (profile_.unknown_caller == kNone) return;
    List<NodeId, bool> is_called(tree_.nodes.size());
    for (const Call& call : tree_.calls) is_called[call.callee] = true;
    for (const NodeId id : tree_.nodes.ids()) {
      if (is_called[id] || !is_pathless(profile_, tree_, id)) continue;
      const NodeId parent = tree_.nodes[id].parent;
      tree_.calls.push_back(
          {parent, id, kNone, parent != kNone ? std::optional<std::uint64_t>(0) : std::nullopt});
    }
  }

  const profile::Profile& profile_;
  const ArcPlaces& places_;
  CallTree& tree_;
  MetricId library_calls_;
  llvm::DenseMap<std::uint64_t, NodeId> first_context_;  // by thread and function
  // The contexts' calls: by thread and caller, and by the callee's function.
  std::map<std::pair<std::uint64_t, FunctionId>, std::vector<std::size_t>> calls_;
};

}  // namespace

void add_counted_arcs(const profile::Profile& profile, const ArcPlaces& places, CallTree& tree) {
  if (!profile.arcs.empty() || profile.unknown_caller != kNone)
    ArcPlacer(profile, places, tree).run();
}

bool is_pathless(const profile::Profile& profile, const Tree& tree, NodeId node) {
  for (int step = 0; step < 3 && node != kNone; ++step, node = tree.nodes[node].parent) {
    if (profile::is_unknown_caller(profile.functions[tree.nodes[node].function])) return true;
  }
  return false;
}

}  // namespace arcprof::analysis
