#include "tools/analysis/merge/tree_sum.h"

#include <algorithm>
#include <cmath>

#include "tools/support/error.h"

namespace arcprof::analysis {
namespace {

constexpr std::uint64_t kMostCalls = std::uint64_t{1} << 63;

double rounded(double value) { return std::nearbyint(value * kStepsInOne) / kStepsInOne; }

}  // namespace

void add_calls(std::uint64_t& all, std::uint64_t more) {
  if (all > kMostCalls || more > kMostCalls - all)
    throw Error("the profiles hold more than 2^63 calls in all, so one of them is damaged.");
  all += more;
}

MergedTree without_processes(const profile::Profile& profile, CallTree tree) {
  MergedTree merged{std::move(tree)};
  merged.self = merged.total = {};
  for (const profile::Thread& thread : profile.threads)
    merged.threads.push_back(
        {profile.processes[thread.process].program, thread.name, thread.pooled});
  return merged;
}

void Renumbering::apply_to(MergedTree& tree) const {
  for (Node& node : tree.nodes) node.function = functions[node.function];
  for (Line& line : tree.lines) line.location = locations.translate(line.location);
  for (Call& call : tree.calls) call.site = locations.translate(call.site);
  tree.line_values.renumber(metrics);
  for (profile::Latency& latency : tree.latencies) latency.renumber(functions);
}

void Renumbering::apply_to(ProcessFigures& figures) const {
  for (FunctionId& function : figures.functions) function = functions[function];
  figures.self.renumber(metrics);
  figures.total.renumber(metrics);
}

void TreeSum::add(const MergedTree& tree) {
  List<ThreadId, ThreadId> threads;
  for (const ThreadId id : tree.threads.ids()) {
    const MergedThread& thread = tree.threads[id];
    ThreadId& merged = thread_ids_[{thread.program, thread.name}];
    if (merged == kNone) {
      merged = sum_.threads.add({thread.program, thread.name});
      sum_.overhead_ns.push_back(0);
    }
    sum_.threads[merged].pooled += thread.pooled;
    sum_.overhead_ns[merged] += rounded(tree.overhead_ns[id]);
    threads.push_back(merged);
  }
  const PathMerger::NodeMap nodes = paths_.add(
      sum_, tree, [&](const Node& node) { return std::pair(threads[node.thread], node.function); });

  List<LineId, LineId> lines;
  lines.reserve(tree.lines.size());
  for (const Line& line : tree.lines) {
    LineId& merged = line_ids_[key_of(nodes[line.node], line.location)];
    if (merged == kNone) merged = sum_.lines.add({nodes[line.node], line.location});
    lines.push_back(merged);
  }
  tree.line_values.for_each([&](LineId id, MetricId metric, double value) {
    sum_.line_values.add(lines[id], metric, rounded(value));
  });

  for (const Call& call : tree.calls) {
    add_calls(calls_, call.count.value_or(call.library_calls));
    const NodeId caller = nodes.translate(call.caller);
    const auto [place, fresh] = call_ids_.try_emplace(
        {key_of(caller, nodes[call.callee]), call.site}, static_cast<Id>(sum_.calls.size()));
    if (fresh) sum_.calls.push_back({caller, nodes[call.callee], call.site, std::nullopt});
    Call& sum = sum_.calls[place->second];
    if (call.count) sum.count = sum.count.value_or(0) + *call.count;
    sum.library_calls += call.library_calls;
    sum.weight_ns += rounded(call.weight_ns);
    std::tie(sum.slowest_ns, sum.slowest_at_ns) =
        std::max(std::pair(sum.slowest_ns, sum.slowest_at_ns),
                 std::pair(rounded(call.slowest_ns), rounded(call.slowest_at_ns)));
  }

  for (const profile::Latency& latency : tree.latencies) {
    const ThreadId thread = threads[latency.thread];
    const auto [place, fresh] = latency_ids_.try_emplace(key_of(thread, latency.function),
                                                         static_cast<Id>(sum_.latencies.size()));
    if (fresh) sum_.latencies.push_back({.thread = thread, .function = latency.function});
    sum_.latencies[place->second].add(latency);
  }
}

}  // namespace arcprof::analysis
