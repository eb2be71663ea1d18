#include "tools/analysis/merge/tree_sum.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "tools/analysis/tree/confidence.h"
#include "tools/analysis/tree/tree_walk.h"
#include "tools/support/error.h"

namespace arcprof::analysis {
namespace {

constexpr double kUnitsInNs = 65536;
constexpr std::uint64_t kMostCalls = std::uint64_t{1} << 63;

std::vector<Node> expand_nodes(const SummedTree& summed, std::size_t function_count) {
  std::vector<Node> nodes;
  nodes.reserve(summed.nodes.size());
  for (const SummedTree::Node& node : summed.nodes) {
    nodes.push_back({.thread = node.thread,
                     .parent = node.parent,
                     .function = node.function,
                     .self_estimated = node.self_estimated,
                     .total_estimated = node.total_estimated});
  }
  for (const SummedTree::Line& line : summed.lines) {
    nodes[line.node].self_ns += ns_of(line.running + line.wait);
    nodes[line.node].wait_ns += ns_of(line.wait);
  }
  derive_totals(nodes, function_count);

  std::vector<std::uint64_t> calls(nodes.size());
  for (const SummedTree::Call& call : summed.calls) calls[call.callee] += call.count;
  for (Id id = 0; id < nodes.size(); ++id)
    nodes[id].below_resolution = summed.nodes[id].short_calls > calls[id] / 2;
  return nodes;
}

}  // namespace

Time time_of(double ns) { return ns > 0 ? static_cast<Time>(std::round(ns * kUnitsInNs)) : 0; }

double ns_of(Time time) { return static_cast<double>(time) / kUnitsInNs; }

void add_calls(std::uint64_t& all, std::uint64_t more) {
  if (all > kMostCalls || more > kMostCalls - all)
    throw Error("the profiles hold more than 2^63 calls in all, so one of them is damaged.");
  all += more;
}

void renumber(SummedTree& tree, const Renumbering& ids) {
  for (SummedTree::Node& node : tree.nodes) node.function = ids.functions[node.function];
  for (SummedTree::Line& line : tree.lines) line.location = renumber(ids.locations, line.location);
  for (SummedTree::Call& call : tree.calls) call.site = renumber(ids.locations, call.site);
}

SummedTree summable(const profile::Profile& profile, const CallTree& tree) {
  SummedTree summed;
  for (Id id = 0; id < tree.threads.size(); ++id) {
    const profile::Thread& thread = profile.threads[id];
    summed.threads.push_back({profile.processes[thread.process].program, thread.name, thread.pooled,
                              time_of(tree.threads[id].overhead_ns)});
  }
  summed.nodes.reserve(tree.nodes.size());
  for (const Node& node : tree.nodes) {
    summed.nodes.push_back({node.thread, node.parent, node.function, node.self_estimated,
                            node.total_estimated, 0,
                            static_cast<std::uint64_t>(longest_untimed_ns(node))});
  }
  summed.lines.reserve(tree.lines.size());
  for (const LineTime& line : tree.lines) {
    summed.lines.push_back(
        {line.node, line.location, time_of(line.self_ns - line.wait_ns), time_of(line.wait_ns)});
  }
  summed.calls.reserve(tree.calls.size());
  for (const Call& call : tree.calls) {
    const std::uint64_t count = call.count.value_or(0);
    if (tree.nodes[call.callee].below_resolution) summed.nodes[call.callee].short_calls += count;
    summed.calls.push_back({call.caller, call.callee, call.site, call.count.has_value(), count,
                            time_of(call.total_ns), time_of(call.slowest_ns),
                            time_of(call.slowest_at_ns)});
  }
  return summed;
}

void append(SummedTree summed, std::size_t function_count, CallTree& tree) {
  const auto first_thread = static_cast<Id>(tree.threads.size());
  const auto first_node = static_cast<Id>(tree.nodes.size());
  const auto moved = [&](Id node) { return node == kNone ? kNone : first_node + node; };
  for (const SummedTree::Thread& thread : summed.threads)
    tree.threads.push_back({ns_of(thread.overhead), ns_of(thread.overhead)});

  std::vector<double> unclaimed_ns;  // so that no file can give calls more time than there is
  unclaimed_ns.reserve(summed.nodes.size());
  std::vector<Node> nodes = expand_nodes(summed, function_count);
  for (Node& node : nodes) {
    node.thread += first_thread;
    node.parent = moved(node.parent);
    tree.threads[node.thread].elapsed_ns += node.self_ns;
    unclaimed_ns.push_back(node.outermost ? node.total_ns : 0);
  }
  // Each part goes as soon as it is used, or a large tree would be in memory twice.
  summed.nodes = std::vector<SummedTree::Node>();
  if (tree.nodes.empty()) {
    tree.nodes = std::move(nodes);
    tree.lines.reserve(summed.lines.size());
    tree.calls.reserve(summed.calls.size());
  } else {
    tree.nodes.insert(tree.nodes.end(), nodes.begin(), nodes.end());
  }
  for (const SummedTree::Line& line : std::exchange(summed.lines, {})) {
    tree.lines.push_back(
        {moved(line.node), line.location, ns_of(line.running + line.wait), ns_of(line.wait)});
  }
  for (const SummedTree::Call& call : summed.calls) {
    const double total_ns = std::min(ns_of(call.total), unclaimed_ns[call.callee]);
    unclaimed_ns[call.callee] -= total_ns;
    tree.calls.push_back({moved(call.caller), moved(call.callee), call.site,
                          call.counted ? std::optional(call.count) : std::nullopt, total_ns,
                          std::min(ns_of(call.slowest), total_ns), ns_of(call.slowest_at)});
  }
}

std::size_t TreeSum::Hash::operator()(const Key& key) const noexcept {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  return ((key.first * kOdd + key.second) * kOdd + key.third) * kOdd;
}

std::vector<Id> TreeSum::add_threads(const SummedTree& tree) {
  std::vector<Id> ids;
  for (const SummedTree::Thread& thread : tree.threads) {
    const auto [place, fresh] =
        thread_ids_.try_emplace({thread.program, thread.name}, sum_.threads.size());
    if (fresh) sum_.threads.push_back({thread.program, thread.name});
    sum_.threads[place->second].pooled += thread.pooled;
    sum_.threads[place->second].overhead += thread.overhead;
    ids.push_back(place->second);
  }
  return ids;
}

std::vector<Id> TreeSum::add_nodes(const SummedTree& tree) {
  const std::vector<Id> threads = add_threads(tree);
  std::vector<Id> ids;
  ids.reserve(tree.nodes.size());
  for (const SummedTree::Node& node : tree.nodes) {
    const Key key{threads[node.thread], renumber(ids, node.parent), node.function};
    const auto [place, fresh] = node_ids_.try_emplace(key, sum_.nodes.size());
    if (fresh) sum_.nodes.push_back({key.first, key.second, key.third});
    SummedTree::Node& sum = sum_.nodes[place->second];
    sum.self_estimated |= node.self_estimated;
    sum.total_estimated |= node.total_estimated;
    sum.short_calls += node.short_calls;
    sum.longest_untimed_ns = std::max(sum.longest_untimed_ns, node.longest_untimed_ns);
    ids.push_back(place->second);
  }
  return ids;
}

void TreeSum::add(const SummedTree& tree) {
  const std::vector<Id> nodes = add_nodes(tree);
  for (const SummedTree::Line& line : tree.lines) {
    const Key key{nodes[line.node], line.location, 0};
    const auto [place, fresh] = line_ids_.try_emplace(key, sum_.lines.size());
    if (fresh) sum_.lines.push_back({key.first, key.second});
    sum_.lines[place->second].running += line.running;
    sum_.lines[place->second].wait += line.wait;
  }
  for (const SummedTree::Call& call : tree.calls) {
    add_calls(calls_, call.count);
    const Key key{renumber(nodes, call.caller), nodes[call.callee], call.site};
    const auto [place, fresh] = call_ids_.try_emplace(key, sum_.calls.size());
    if (fresh) sum_.calls.push_back({key.first, key.second, key.third});
    SummedTree::Call& sum = sum_.calls[place->second];
    sum.counted |= call.counted;
    sum.count += call.count;
    sum.total += call.total;
    std::tie(sum.slowest, sum.slowest_at) =
        std::max(std::pair(sum.slowest, sum.slowest_at), std::pair(call.slowest, call.slowest_at));
  }
}

}  // namespace arcprof::analysis
