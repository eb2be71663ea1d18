#include "tools/analysis/tree/build_tree.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "tools/analysis/tree/attribution.h"
#include "tools/analysis/tree/callback_paths.h"
#include "tools/analysis/tree/confidence.h"
#include "tools/analysis/tree/counted_arcs.h"
#include "tools/analysis/tree/sampled_durations.h"

namespace arcprof::analysis {
namespace {

using profile::Context;
using profile::ContextId;
using profile::Edge;
using profile::Profile;

// A call has to outlast the clock's steps, and the doubt about the hooks' cost, several times over.
constexpr double kResolutionInIntervalCosts = 3;

// Durations include the hooks, so those of calls that have all returned add up to more than this.
constexpr double kReturnedShare = 0.99;

constexpr int kMostStepsToCommonAncestor = 256;

class Builder {
 public:
  Builder(const Profile& profile, const List<ProcessId, FunctionId>& outside)
      : profile_(profile),
        outside_(outside),
        attribution_(share_out_time(profile)),
        callbacks_(profile) {
    for (const profile::Process& process : profile.processes)
      knows_preemption_.push_back(
          process.metrics.contains(profile.metrics[profile::kPreempted].name));
  }

  CallTree run() {
    add_contexts();
    add_shares();
    add_counters();
    derive_lines(tree_);  // the calls' weights need the totals
    add_counted_calls();
    add_sampled_calls();
    add_arcs();
    derive_calls(tree_);
    mark_doubtful_slowest_calls(tree_);
    mark_overflow();
    return std::move(tree_);
  }

 private:
  // A system site is part of its function, and a root has no node.
  void add_contexts() {
    std::size_t most_nodes = profile_.contexts.size();
    for (const profile::Sample& sample : profile_.samples) most_nodes += sample.below.size();
    tree_.nodes.reserve(most_nodes);
    node_of_.reserve(profile_.contexts.size());
    for (const ContextId id : profile_.contexts.ids()) {
      const Context& context = profile_.contexts[id];
      NodeId node = node_of_.translate(context.parent);
      if (context.function != kNone) node = add_context(id, node);
      node_of_.push_back(node);
      if (node != kNone && attribution_.estimated[id]) tree_.nodes[node].self_estimated = true;
    }
    for (const ThreadId id : profile_.threads.ids())
      tree_.overhead_ns.push_back(profile_.threads[id].overhead_ns + attribution_.overhead_ns[id]);
  }

  NodeId add_context(ContextId id, NodeId parent) {
    const Context& context = profile_.contexts[id];
    for (const FunctionId function : callbacks_.common_gap(id))
      parent = sampled_child(context.thread, parent, function);
    const NodeId node = tree_.add_node(context.thread, parent, context.function);
    tree_.nodes[node].hides_tail_call = profile_.functions[context.function].hides_tail_call;
    if (callbacks_.is_near(id))
      sampled_children_.try_emplace({context.thread, parent, context.function}, node);
    return node;
  }

  [[nodiscard]] FunctionId outside_of(ThreadId thread) const {
    return outside_.empty() ? profile_.outside : outside_[profile_.threads[thread].process];
  }

  NodeId sampled_child(ThreadId thread, NodeId parent, FunctionId function) {
    NodeId& child = sampled_children_[{thread, parent, function}];
    if (child == kNone) {
      child = tree_.add_node(thread, parent, function);
      tree_.nodes[child].self_estimated = tree_.nodes[child].total_estimated =
          function != outside_of(thread);
      const profile::Function& shown = profile_.functions[function];
      tree_.nodes[child].hides_tail_call = shown.light && shown.hides_tail_call;
    }
    return child;
  }

  // What happens at a thread's root needs a node too.
  NodeId or_outside(NodeId node, ThreadId thread, double ns) {
    if (node != kNone) return node;
    node = sampled_child(thread, kNone, outside_of(thread));
    sampled_calls_[{node, kNone}] += ns;
    return node;
  }

  // Most nodes of a large tree have no sample, and so need no place in a hash table.
  LineId line_of(NodeId node, LocationId location) {
    if (node >= unplaced_line_.size()) unplaced_line_.resize(tree_.nodes.size());
    LineId& line = location == kNone ? unplaced_line_[node] : placed_line_[key_of(node, location)];
    if (line == kNone) line = tree_.lines.add({node, location});
    return line;
  }

  void add_shares() {
    const std::vector<Share> shares = std::move(attribution_.shares);
    tree_.lines.reserve(shares.size());
    for (const Share& share : shares) {
      const profile::Sample* sample = share.sample;
      if (!callbacks_.applies(share.context)) {
        add_share(share, node_of_[share.context]);
      } else if (sample != nullptr && !sample->path.empty() && sample->context == share.context) {
        add_share(share, follow(sample->path, share));
      } else {
        callbacks_.divide(share.context, share.running_ns + share.wait_ns,
                          [&](CallbackPaths::Path path, double fraction) {
                            const Share part = share.scaled(fraction);
                            add_share(part, follow(path, part));
                          });
      }
    }
  }

  // Returns the node at the end of a way to the share's context, and adds the share to its calls.
  NodeId follow(CallbackPaths::Path path, const Share& share) {
    const ThreadId thread = profile_.contexts[share.context].thread;
    const double ns = share.running_ns + share.wait_ns;
    std::vector<ContextId> contexts;
    for (ContextId id = share.context; id != kNone; id = profile_.contexts[id].parent) {
      if (profile_.contexts[id].function != kNone) contexts.push_back(id);
    }
    NodeId node = kNone;
    LocationId site = kNone;
    for (const profile::PathFrame& frame : path) {
      node = sampled_child(thread, node, frame.function);
      bool is_counted_call = false;
      if (frame.is_context) {
        const ContextId context = contexts.back();
        contexts.pop_back();
        is_counted_call = node == node_of_[context] && callbacks_.common_gap(context).empty();
        if (node != node_of_[context]) {
          tree_.nodes[node].hides_tail_call = tree_.nodes[node_of_[context]].hides_tail_call;
          copies_ns_[context] += ns;
        }
      }
      if (!is_counted_call) sampled_calls_[{node, site}] += ns;
      site = frame.location;
    }
    return node;
  }

  void add_share(const Share& share, NodeId node) {
    const Context& context = profile_.contexts[share.context];
    const double ns = share.running_ns + share.wait_ns;
    LocationId location = share.sample != nullptr ? share.sample->location : share.location;
    if (share.sample != nullptr) {
      for (const profile::SampledFrame& frame : share.sample->below) {
        node = sampled_child(context.thread, node, frame.function);
        sampled_calls_[{node, location}] += ns;
        location = frame.location;
      }
    }
    const LineId line = line_of(or_outside(node, context.thread, ns), location);
    Columns<LineId>& values = tree_.line_values;
    values.add(line, kRunning, share.running_ns);
    values.add(line, profile::kRunningVariance, share.variance);
    if (share.wait_ns <= 0) return;
    values.add(line, kWaiting, share.wait_ns);
    if (context.system_site) values.add(line, profile::kLibraryCallWaiting, share.wait_ns);
    if (!knows_preemption_[profile_.threads[context.thread].process]) return;
    values.add(line, profile::kPreempted, share.preempted_ns);
    values.add(line, profile::kBlocked, share.wait_ns - share.preempted_ns);
    if (context.wait_kind != kNone)
      values.add(line, context.wait_kind, share.wait_ns - share.preempted_ns);
  }

  void add_counters() {
    std::map<std::pair<const void*, ContextId>, LineId> by_stack;  // many counters share each
    for (const profile::Counter& counter : profile_.counters) {
      LineId line = kNone;
      LineId& known = counter.below ? by_stack[{counter.below.get(), counter.context}] : line;
      if (known == kNone) known = line_of(counter);
      tree_.line_values.add(known, counter.metric, counter.value);
    }
  }

  LineId line_of(const profile::Counter& counter) {
    const ThreadId thread = profile_.contexts[counter.context].thread;
    NodeId node = node_of_[counter.context];
    LocationId location = counter.location;
    for (std::size_t depth = 0; counter.below && depth < counter.below->size(); ++depth) {
      node = sampled_child(thread, node, (*counter.below)[depth].function);
      sampled_calls_.try_emplace({node, location}, 0);
      location = (*counter.below)[depth].location;
    }
    return line_of(or_outside(node, thread, 0), location);
  }

  void add_arcs() {
    const std::size_t nodes = tree_.nodes.size();
    const auto child = [&](ThreadId thread, NodeId parent, FunctionId function) {
      return sampled_child(thread, parent, function);
    };
    const auto line = [&](NodeId node, LocationId location) { return line_of(node, location); };
    add_counted_arcs(profile_, {node_of_, child, line}, tree_);
    if (!profile_.arcs.empty() || tree_.nodes.size() != nodes) derive_lines(tree_);
  }

  // Takes the edges by callee, then by caller. They are counted into place, which is much quicker
  // than sorting them all.
  void add_counted_calls() {
    std::vector<Id> next(profile_.contexts.size());
    for (const Edge& edge : profile_.edges) ++next[edge.callee];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), Id{0});
    std::vector<const Edge*> edges(profile_.edges.size());
    for (const Edge& edge : profile_.edges) edges[next[edge.callee]++] = &edge;

    tree_.calls.reserve(edges.size() + sampled_calls_.size());
    auto begin = edges.begin();
    for (const ContextId callee : profile_.contexts.ids()) {
      const auto end = edges.begin() + next[callee];
      std::ranges::sort(begin, end, {},
                        [](const Edge* edge) { return std::pair(edge->caller, edge); });
      if (profile_.contexts[callee].function != kNone) add_calls_to(callee, {begin, end});
      begin = end;
    }
  }

  // Whether these calls start the callee's outermost activations.
  [[nodiscard]] bool opens(const Edge& edge) const {
    const Context& callee = profile_.contexts[edge.callee];
    return tree_.nodes[node_of_[edge.callee]].outermost() &&
           (edge.caller == callee.parent || (callee.overflow && edge.caller != edge.callee));
  }

  // Untimed calls mostly know no site. They get the one that all of the pair's timed calls had, if
  // so.
  static LocationId site_of(const Edge& edge, std::span<const Edge* const> edges) {
    if (edge.timed || edge.site != kNone) return edge.site;
    std::optional<LocationId> only;
    for (const Edge* other : std::ranges::equal_range(edges, edge.caller, {}, &Edge::caller)) {
      if (!other->timed || other->calls == 0) continue;
      if (only && *only != other->site) return kNone;
      only = other->site;
    }
    return only.value_or(kNone);
  }

  void add_calls_to(ContextId callee, std::span<const Edge* const> edges) {
    const Context& context = profile_.contexts[callee];
    Node& node = tree_.nodes[node_of_[callee]];
    const double total_ns = tree_.total.at(node_of_[callee], kElapsed) + copies_ns_.lookup(callee);
    // The time is then on the call from the uninstrumented code between the two.
    const bool is_indirect = !callbacks_.common_gap(callee).empty();
    const double cost =
        profile_.processes[profile_.threads[context.thread].process].interval_cost_ns;
    double calls = 0;
    double duration_ns = 0;
    bool all_timed = !context.overflow;
    std::size_t sites = 0;
    const Edge* never_returned = nullptr;
    for (const Edge* edge : edges) {
      if (!opens(*edge)) continue;
      calls += static_cast<double>(edge->calls);
      duration_ns += edge->duration_ns;
      all_timed &= edge->timed;
      ++sites;
      if (edge->calls != 0 && edge->duration_ns == 0) never_returned = edge;
    }
    // A blur is too brief to spoil the slowest call, unless that seems no slower than the mean.
    const bool has_slowest = all_timed;
    all_timed &= !attribution_.blurred[callee];
    node.total_estimated = node.outermost() ? !all_timed : node.self_estimated;
    node.longest_untimed_ns = has_slowest && !all_timed && calls > 0
                                  ? static_cast<float>(total_ns / calls)
                                  : longest_untimed_ns(node, total_ns);
    const double own_ns = total_ns - tree_.total.at(node_of_[callee], profile::kPreempted);
    const bool too_short =
        all_timed && calls > 0 && own_ns / calls < kResolutionInIntervalCosts * cost;

    // Call sites share the total by their measured durations, or failing those by their calls.
    // Time beyond those durations is that of a call which has not returned.
    double unclaimed_ns = node.outermost() ? total_ns : 0;
    const bool has_open_call =
        all_timed && sites > 1 && duration_ns > 0 && duration_ns < kReturnedShare * unclaimed_ns;
    const double open_ns = has_open_call ? unclaimed_ns - duration_ns : 0;
    for (const Edge* edge : edges) {
      Call call{node_of_[edge->caller], node_of_[callee], site_of(*edge, edges), edge->calls};
      if (opens(*edge)) {
        const double share =
            all_timed && duration_ns > 0
                ? (edge == never_returned ? open_ns : edge->duration_ns) / (duration_ns + open_ns)
            : calls > 0 ? static_cast<double>(edge->calls) / calls
                        : 1;
        call.weight_ns = std::min(total_ns * share, unclaimed_ns);
        unclaimed_ns -= call.weight_ns;
        if (edge->slowest_ns > 0) {
          // Only where all calls are timed does a site's weight hold its own calls.
          call.slowest_ns = std::min(std::max(edge->slowest_ns - cost, 0.0),
                                     has_slowest ? call.weight_ns : total_ns);
          call.slowest_at_ns = edge->slowest_at_ns;
        }
      }
      if (is_indirect) call.weight_ns = 0;
      if (too_short) node.short_calls += edge->calls;
      tree_.calls.push_back(call);
    }
    const bool is_damaged = edges.empty() || (node.outermost() && sites == 0);
    if (is_damaged || (has_open_call && never_returned == nullptr && !is_indirect)) {
      tree_.calls.push_back({node.parent, node_of_[callee], kNone, 0, unclaimed_ns});
    }
  }

  // A shared node's time lies under its first caller alone, which skews every total above any.
  void mark_overflow() {
    std::vector<bool> skewed(tree_.nodes.size());
    // So does time that samples have shared out among fibers.
    for (const ContextId context : profile_.contexts.ids()) {
      if (!profile_.contexts[context].switched) continue;
      for (NodeId id = node_of_[context]; id != kNone && !skewed[id]; id = tree_.nodes[id].parent)
        skewed[id] = tree_.nodes[id].total_estimated = true;
    }
    for (const Edge& edge : profile_.edges) {
      const Context& callee = profile_.contexts[edge.callee];
      if (!callee.overflow) continue;
      NodeId caller = node_of_[edge.caller];
      NodeId first = callee.merged ? node_of_[callee.parent] : caller;
      if (callee.merged && mark_below_common_ancestor(caller, first)) continue;
      for (NodeId id : {caller, first}) {
        for (; id != kNone && !skewed[id]; id = tree_.nodes[id].parent)
          skewed[id] = tree_.nodes[id].total_estimated = true;
      }
    }
  }

  // The total of a node that is above both callers is right. False if none is found soon, and then
  // the two are where the search has ended.
  bool mark_below_common_ancestor(NodeId& a, NodeId& b) {
    for (int step = 0; step < kMostStepsToCommonAncestor && a != kNone && b != kNone; ++step) {
      if (a == b) return true;
      NodeId& later = a > b ? a : b;
      tree_.nodes[later].total_estimated = true;
      later = tree_.nodes[later].parent;
    }
    return false;
  }

  void add_sampled_calls() {
    // On a thread that spent no time below a gap, nothing has led to its frames yet.
    for (const ContextId id : profile_.contexts.ids()) {
      if (profile_.contexts[id].function == kNone) continue;
      NodeId node = node_of_[id];
      for (std::size_t left = callbacks_.common_gap(id).size(); left != 0; --left) {
        node = tree_.nodes[node].parent;
        const auto call = sampled_calls_.lower_bound({node, LocationId(0)});
        if (call == sampled_calls_.end() || call->first.first != node)
          sampled_calls_[{node, kNone}] = 0;
      }
    }
    for (const auto& [place, ns] : sampled_calls_) {
      const Node& callee = tree_.nodes[place.first];
      tree_.calls.push_back(
          {callee.parent, place.first, place.second, std::nullopt, callee.outermost() ? ns : 0});
    }
  }

  const Profile& profile_;
  const List<ProcessId, FunctionId>& outside_;
  Attribution attribution_;
  CallbackPaths callbacks_;
  CallTree tree_;
  List<ProcessId, bool> knows_preemption_;
  List<ContextId, NodeId> node_of_;
  std::map<std::tuple<ThreadId, NodeId, FunctionId>, NodeId> sampled_children_;
  std::map<std::pair<NodeId, LocationId>, double> sampled_calls_;  // time, by callee and site
  // By context: the totals of the nodes that hold some of its time, but not its calls.
  llvm::DenseMap<Id, double> copies_ns_;
  List<NodeId, LineId> unplaced_line_;
  llvm::DenseMap<std::uint64_t, LineId> placed_line_;  // by node and location
};

}  // namespace

CallTree build_call_tree(Profile& profile, const List<ProcessId, FunctionId>& outside) {
  for (profile::Process& process : profile.processes)
    process.metrics.insert(profile.metrics[profile::kRunningVariance].name);
  CallTree tree = Builder(profile, outside).run();
  tree.latencies = std::exchange(profile.latencies, {});
  limit_sampled_durations(tree);
  return tree;
}

}  // namespace arcprof::analysis
