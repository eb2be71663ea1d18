#include "tools/analysis/call_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "tools/analysis/attribution.h"

namespace arcprof::analysis {
namespace {

using profile::Context;
using profile::Edge;
using profile::Profile;

constexpr std::uint64_t kSamplesToTrust = 100;
// A call has to outlast the clock's steps, and the doubt about the hooks' cost, several times over.
constexpr double kResolutionInIntervalCosts = 3;
// Untimed calls may last this long and meet no sample: one tick of the slowest kernel's clock.
constexpr double kUnseenNs = 10e6;
// Below this share of the running time, what samples found in uninstrumented code misleads nobody.
constexpr double kNotableSampledShare = 0.05;

std::uint64_t pair_of(Id high, Id low) { return std::uint64_t{high} << 32 | low; }

class Builder {
 public:
  explicit Builder(const Profile& profile)
      : profile_(profile), attribution_(share_out_time(profile)) {}

  CallTree run() {
    add_contexts();
    for (const Share& share : attribution_.shares) add_share(share);
    mark_outermost();
    sum_totals();
    add_counted_calls();
    drop_doubtful_slowest_calls();
    mark_overflow();
    add_sampled_calls();
    add_warnings();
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

  Id sampled_child(Id thread, Id parent, Id function) {
    const auto [place, fresh] = sampled_children_.try_emplace({thread, parent, function}, kNone);
    if (fresh) {
      place->second = add_node(thread, parent, function);
      tree_.nodes.back().self_estimated = tree_.nodes.back().total_estimated =
          function != profile_.outside;
    }
    return place->second;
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
      node = sampled_child(thread, kNone, profile_.outside);
      sampled_calls_[{node, kNone}] += ns;
    }
    tree_.nodes[node].self_ns += ns;
    tree_.nodes[node].wait_ns += share.wait_ns;
    tree_.threads[thread].elapsed_ns += ns;

    const auto [place, fresh] = line_of_.try_emplace(pair_of(node, location), tree_.lines.size());
    if (fresh) tree_.lines.push_back({node, location});
    tree_.lines[place->second].self_ns += ns;
    tree_.lines[place->second].wait_ns += share.wait_ns;
  }

  // A walk in depth, with a count of each function's open activations.
  void mark_outermost() {
    std::vector<Node>& nodes = tree_.nodes;
    std::vector<Id> first_child(nodes.size(), kNone);
    std::vector<Id> sibling(nodes.size(), kNone);
    Id next = kNone;
    for (Id id = 0; id < nodes.size(); ++id) {
      sibling[id] =
          std::exchange(nodes[id].parent != kNone ? first_child[nodes[id].parent] : next, id);
    }
    std::vector<Id> open(profile_.functions.size());
    while (next != kNone) {
      Id id = next;
      nodes[id].outermost = open[nodes[id].function]++ == 0;
      for (next = first_child[id]; next == kNone && id != kNone; id = nodes[id].parent) {
        --open[nodes[id].function];
        next = sibling[id];
      }
    }
  }

  void sum_totals() {
    for (auto node = tree_.nodes.rbegin(); node != tree_.nodes.rend(); ++node) {
      node->total_ns += node->self_ns;
      node->total_wait_ns += node->wait_ns;
      if (node->parent == kNone) continue;
      tree_.nodes[node->parent].total_ns += node->total_ns;
      tree_.nodes[node->parent].total_wait_ns += node->total_wait_ns;
    }
  }

  void add_counted_calls() {
    std::vector<const Edge*> edges;
    edges.reserve(profile_.edges.size());
    for (const Edge& edge : profile_.edges) edges.push_back(&edge);
    std::ranges::sort(edges, {}, [](const Edge* edge) {
      return std::pair(pair_of(edge->callee, edge->caller), edge);
    });
    auto begin = edges.begin();
    for (Id callee = 0; callee < profile_.contexts.size(); ++callee) {
      const auto end = std::find_if(begin, edges.end(),
                                    [&](const Edge* edge) { return edge->callee != callee; });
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
    bool opened = false;
    for (const Edge* edge : edges) {
      if (!opens(*edge)) continue;
      calls += static_cast<double>(edge->calls);
      duration_ns += edge->duration_ns;
      all_timed &= edge->timed;
      opened = true;
    }
    node.total_estimated = node.outermost ? !all_timed : node.self_estimated;
    node.below_resolution =
        all_timed && calls > 0 && node.total_ns / calls < kResolutionInIntervalCosts * cost;

    // Call sites share the total by their measured durations, or failing those by their calls.
    double unclaimed_ns = node.outermost ? node.total_ns : 0;
    for (const Edge* edge : edges) {
      Call call{node_of_[edge->caller], node_of_[callee], site_of(*edge, edges), edge->calls};
      if (opens(*edge)) {
        const double share = all_timed && duration_ns > 0 ? edge->duration_ns / duration_ns
                             : calls > 0                  ? static_cast<double>(edge->calls) / calls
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
    if (edges.empty() || (node.outermost && !opened)) {  // only in a damaged file
      tree_.calls.push_back({node.parent, node_of_[callee], kNone, 0, unclaimed_ns});
    }
  }

  // A function's slowest timed call is its slowest call only if no untimed one can have been
  // longer.
  void drop_doubtful_slowest_calls() {
    std::vector<double> untimed_ns(profile_.functions.size());
    for (const Node& node : tree_.nodes) {
      if (!node.outermost || !node.total_estimated) continue;
      untimed_ns[node.function] = std::max(untimed_ns[node.function], node.total_ns + kUnseenNs);
    }
    for (Call& call : tree_.calls) {
      if (call.slowest_ns < untimed_ns[tree_.nodes[call.callee].function])
        call.slowest_ns = call.slowest_at_ns = 0;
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

  [[nodiscard]] bool rests_on_samples() const {
    double running_ns = 0;
    double sampled_ns = 0;
    for (const Node& node : tree_.nodes) {
      running_ns += node.self_ns - node.wait_ns;
      if (!node.total_estimated) continue;
      if (profile_.functions[node.function].instrumented) return true;
      sampled_ns += node.self_ns - node.wait_ns;
    }
    return sampled_ns > kNotableSampledShare * running_ns;
  }

  void add_warnings() {
    tree_.warnings = profile_.warnings;
    const std::uint64_t samples = std::accumulate(
        profile_.samples.begin(), profile_.samples.end(), std::uint64_t{0},
        [](std::uint64_t sum, const profile::Sample& sample) { return sum + sample.count; });
    if (samples >= kSamplesToTrust || !rests_on_samples()) return;
    const bool off = std::ranges::none_of(profile_.processes, &profile::Process::sample_hz);
    tree_.warnings.push_back(
        off ? "Sampling was off, so the estimated times are guesses from each function's first "
              "calls. Unset ARCPROF_SAMPLE_HZ, or use ARCPROF_MODE=exact."
            : fmt::format(
                  "The run was too short for the estimated times to mean much: it has {} {}. "
                  "Run it for longer, or raise ARCPROF_SAMPLE_HZ. Counts are exact.",
                  samples, samples == 1 ? "sample" : "samples"));
  }

  const Profile& profile_;
  Attribution attribution_;
  CallTree tree_;
  std::vector<Id> node_of_;  // by context
  std::map<std::tuple<Id, Id, Id>, Id> sampled_children_;
  std::map<std::pair<Id, Id>, double> sampled_calls_;  // (callee, site) -> time
  std::unordered_map<std::uint64_t, std::size_t> line_of_;
};

}  // namespace

CallTree attribute_time(const Profile& profile) { return Builder(profile).run(); }

}  // namespace arcprof::analysis
