#include "tools/analysis/views/overhead.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>

namespace arcprof::analysis {
namespace {

constexpr double kUntimedCallNs = 1;  // docs/performance.md
constexpr double kShareToRemove = 0.95;
constexpr std::uint64_t kFewestCalls = 1000;

std::vector<HookCost> costs_by_symbol(const profile::Profile& profile, const CallTree& tree) {
  std::vector<HookCost> by_function(profile.functions.size());
  for (const profile::Edge& edge : profile.edges) {
    const profile::Context& callee = profile.contexts[edge.callee];
    if (callee.function == profile::kNone) continue;
    const profile::Process& process = profile.processes[profile.threads[callee.thread].process];
    const double each_ns = std::max(kUntimedCallNs, edge.timed ? 2 * process.interval_cost_ns : 0);
    by_function[callee.function].calls += edge.calls;
    by_function[callee.function].ns += static_cast<double>(edge.calls) * each_ns;
  }

  for (const profile::CountedArc& arc : profile.arcs) {
    if (arc.kind != profile::CountedArc::Kind::kLight) continue;
    by_function[arc.callee].calls += arc.calls;
    by_function[arc.callee].ns += static_cast<double>(arc.calls) * kUntimedCallNs;
  }

  // A merged file does not say which calls were timed.
  for (const Call& call : tree.calls) {
    const Node& callee = tree.nodes[call.callee];
    if (!profile.threads[callee.thread].merged) continue;
    by_function[callee.function].calls += call.count.value_or(0);
    by_function[callee.function].ns += static_cast<double>(call.count.value_or(0)) * kUntimedCallNs;
  }

  std::vector<HookCost> costs;
  std::map<std::string_view, std::size_t> places;
  for (std::size_t id = 0; id < by_function.size(); ++id) {
    const profile::Function& function = profile.functions[id];
    if (!function.instrumented || function.region || function.symbol.empty()) continue;
    const auto [place, fresh] = places.try_emplace(function.symbol, costs.size());
    if (fresh) costs.push_back({function.symbol, function.name});
    costs[place->second].calls += by_function[id].calls;
    costs[place->second].ns += by_function[id].ns;
  }
  return costs;
}

}  // namespace

Exclusions choose_exclusions(const profile::Profile& profile, const CallTree& tree) {
  std::vector<HookCost> costs = costs_by_symbol(profile, tree);
  std::ranges::sort(costs, [](const HookCost& a, const HookCost& b) {
    return std::tie(b.ns, a.symbol) < std::tie(a.ns, b.symbol);
  });
  Exclusions chosen;
  for (const HookCost& cost : costs) chosen.all_ns += cost.ns;
  for (HookCost& cost : costs) {
    if (chosen.ns >= kShareToRemove * chosen.all_ns) break;
    if (cost.calls < kFewestCalls) continue;
    chosen.ns += cost.ns;
    chosen.functions.push_back(std::move(cost));
  }
  return chosen;
}

}  // namespace arcprof::analysis
