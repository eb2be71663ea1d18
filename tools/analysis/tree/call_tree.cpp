#include "tools/analysis/tree/call_tree.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "tools/analysis/tree/attribution.h"
#include "tools/analysis/tree/confidence.h"
#include "tools/analysis/tree/tree_walk.h"

namespace arcprof::analysis {
namespace {

using profile::Context;
using profile::Edge;
using profile::Profile;

// A call has to outlast the clock's steps, and the doubt about the hooks' cost, several times over.
constexpr double kResolutionInIntervalCosts = 3;

std::uint64_t pair_of(Id high, Id low) { return std::uint64_t{high} << 32 | low; }

// Durations include the hooks, so those of calls that have all returned add up to more than this.
constexpr double kReturnedShare = 0.99;

class Builder {
 public:
  Builder(const Profile& profile, const std::vector<Id>& outside)
      : profile_(profile), outside_(outside), attribution_(share_out_time(profile)) {}

  CallTree run() {
    add_contexts();
    add_shares();
    derive_totals(tree_.nodes, profile_.functions.size());
    add_counted_calls();
    drop_doubtful_slowest_calls(tree_, longest_untimed_ns(tree_, profile_.functions.size()));
    mark_overflow();
    add_sampled_calls();
    tree_.warnings = profile_.warnings;
    doubt_samples(profile_, count_samples(profile_), tree_);
    return std::move(tree_);
  }

 private:
  Id add_node(Id thread, Id parent, Id function) {
    Node& node = tree_.nodes.emplace_back();
    node.thread = thread;
    node.parent = parent;
    node.function = function;
    return static_cast<Id>(tree_.nodes.size() - 1);
  }

  // A system site is part of its function, and a root has no node.
  void add_contexts() {
    std::size_t most_nodes = profile_.contexts.size();
    for (const profile::Sample& sample : profile_.samples) most_nodes += sample.below.size();
    tree_.nodes.reserve(most_nodes);
    node_of_.reserve(profile_.contexts.size());
    for (Id id = 0; id < profile_.contexts.size(); ++id) {
      const Context& context = profile_.contexts[id];
      const Id parent = context.parent != kNone ? node_of_[context.parent] : kNone;
      node_of_.push_back(
          context.function != kNone ? add_node(context.thread, parent, context.function) : parent);
      if (node_of_[id] != kNone && attribution_.estimated[id])
        tree_.nodes[node_of_[id]].self_estimated = true;
    }
    tree_.threads.resize(profile_.threads.size());
    for (Id id = 0; id < profile_.threads.size(); ++id) {
      const double overhead_ns = profile_.threads[id].overhead_ns + attribution_.overhead_ns[id];
      tree_.threads[id] = {overhead_ns, overhead_ns};
    }
  }

  [[nodiscard]] Id outside_of(Id thread) const {
    return outside_.empty() ? profile_.outside : outside_[profile_.threads[thread].process];
  }

  Id sampled_child(Id thread, Id parent, Id function) {
    const auto [place, fresh] = sampled_children_.try_emplace({thread, parent, function}, kNone);
    if (fresh) {
      place->second = add_node(thread, parent, function);
      tree_.nodes.back().self_estimated = tree_.nodes.back().total_estimated =
          function != outside_of(thread);
    }
    return place->second;
  }

  void add_shares() {
    const std::vector<Share> shares = std::move(attribution_.shares);
    tree_.lines.reserve(shares.size());
    for (const Share& share : shares) add_share(share);
  }

  // Most nodes of a large tree have no sample, and so need no place in a hash table.
  LineTime& line_of(Id node, Id location) {
    if (node >= unplaced_line_.size()) unplaced_line_.resize(tree_.nodes.size(), kNone);
    Id& line = location == kNone
                   ? unplaced_line_[node]
                   : placed_line_.try_emplace(pair_of(node, location), kNone).first->second;
    if (line == kNone) {
      line = static_cast<Id>(tree_.lines.size());
      tree_.lines.push_back({node, location});
    }
    return tree_.lines[line];
  }

  void add_share(const Share& share) {
    const Id thread = profile_.contexts[share.context].thread;
    const double ns = share.running_ns + share.wait_ns;
    Id node = node_of_[share.context];
    Id location = share.sample != nullptr ? share.sample->location : share.location;
    if (share.sample != nullptr) {
      for (const profile::SampledFrame& frame : share.sample->below) {
        node = sampled_child(thread, node, frame.function);
        sampled_calls_[{node, location}] += ns;
        location = frame.location;
      }
    }
    if (node == kNone) {
      node = sampled_child(thread, kNone, outside_of(thread));
      sampled_calls_[{node, kNone}] += ns;
    }
    tree_.nodes[node].self_ns += ns;
    tree_.nodes[node].wait_ns += share.wait_ns;
    if (profile_.contexts[share.context].system_site)
      tree_.nodes[node].site_wait_ns += static_cast<float>(share.wait_ns);
    tree_.threads[thread].elapsed_ns += ns;

    LineTime& line = line_of(node, location);
    line.self_ns += ns;
    line.wait_ns += share.wait_ns;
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
    for (Id callee = 0; callee < profile_.contexts.size(); ++callee) {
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
    return tree_.nodes[node_of_[edge.callee]].outermost &&
           (edge.caller == callee.parent || (callee.overflow && edge.caller != edge.callee));
  }

  // Untimed calls know no site. They get the one that all of the pair's timed calls had, if so.
  static Id site_of(const Edge& edge, std::span<const Edge* const> edges) {
    if (edge.timed) return edge.site;
    std::optional<Id> only;
    for (const Edge* other : std::ranges::equal_range(edges, edge.caller, {}, &Edge::caller)) {
      if (!other->timed || other->calls == 0) continue;
      if (only && *only != other->site) return kNone;
      only = other->site;
    }
    return only.value_or(kNone);
  }

  void add_calls_to(Id callee, std::span<const Edge* const> edges) {
    const Context& context = profile_.contexts[callee];
    Node& node = tree_.nodes[node_of_[callee]];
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
    node.total_estimated = node.outermost ? !all_timed : node.self_estimated;
    node.below_resolution =
        all_timed && calls > 0 && node.total_ns / calls < kResolutionInIntervalCosts * cost;

    // Call sites share the total by their measured durations, or failing those by their calls.
    // Time beyond those durations is that of a call which has not returned.
    double unclaimed_ns = node.outermost ? node.total_ns : 0;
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
        call.total_ns = std::min(node.total_ns * share, unclaimed_ns);
        unclaimed_ns -= call.total_ns;
        if (all_timed && edge->slowest_ns > 0) {
          call.slowest_ns = std::min(std::max(edge->slowest_ns - cost, 0.0), call.total_ns);
          call.slowest_at_ns = edge->slowest_at_ns;
        }
      }
      tree_.calls.push_back(call);
    }
    const bool is_damaged = edges.empty() || (node.outermost && sites == 0);
    if (is_damaged || (has_open_call && never_returned == nullptr)) {
      tree_.calls.push_back({node.parent, node_of_[callee], kNone, 0, unclaimed_ns});
    }
  }

  // A shared node's time lies under its first caller alone, which skews every total above any.
  void mark_overflow() {
    std::vector<bool> skewed(tree_.nodes.size());
    for (const Edge& edge : profile_.edges) {
      if (!profile_.contexts[edge.callee].overflow) continue;
      for (Id id = node_of_[edge.caller]; id != kNone && !skewed[id]; id = tree_.nodes[id].parent) {
        skewed[id] = tree_.nodes[id].total_estimated = true;
      }
    }
  }

  void add_sampled_calls() {
    for (const auto& [place, ns] : sampled_calls_) {
      const Node& callee = tree_.nodes[place.first];
      tree_.calls.push_back(
          {callee.parent, place.first, place.second, std::nullopt, callee.outermost ? ns : 0});
    }
  }

  const Profile& profile_;
  const std::vector<Id>& outside_;
  Attribution attribution_;
  CallTree tree_;
  std::vector<Id> node_of_;  // by context
  std::map<std::tuple<Id, Id, Id>, Id> sampled_children_;
  std::map<std::pair<Id, Id>, double> sampled_calls_;  // (callee, site) -> time
  std::vector<Id> unplaced_line_;                      // by node
  std::unordered_map<std::uint64_t, Id> placed_line_;  // by node and location
};

}  // namespace

CallTree attribute_time(const Profile& profile, const std::vector<Id>& outside) {
  return Builder(profile, outside).run();
}

}  // namespace arcprof::analysis
