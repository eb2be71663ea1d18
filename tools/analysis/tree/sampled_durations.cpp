#include "tools/analysis/tree/sampled_durations.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <cmath>

namespace arcprof::analysis {
namespace {

// The total is itself an estimate, and the buckets are only so fine.
constexpr double kTotalMargin = 1.25;
constexpr double kBucketMargin = 0.96;
constexpr double kUnsampledNs = 4e6;
// A drawn call is longer than an untimed one, for it meets cold hooks and surprised branches.
constexpr double kDrawnExtraNs = 100;

double least_sum_ns(const profile::Histogram& histogram) {
  double sum = 0;
  for (const profile::Histogram::Bucket& bucket : histogram.buckets())
    sum += bucket.calls * std::max(kBucketMargin * bucket.ns() - kDrawnExtraNs, 0.0);
  return sum;
}

void limit(profile::Latency& latency, double total_ns) {
  // During a pause calls are not counted, but the next drawn ones may stand for them.
  const double factor = std::min(latency.untimed_calls() / latency.estimated.calls(), 1.0);
  double left_ns =
      kTotalMargin * std::max(total_ns - least_sum_ns(latency.timed), 0.0) + kUnsampledNs;
  profile::Histogram limited;
  for (profile::Histogram::Bucket bucket : latency.estimated.buckets()) {
    const double ns = std::max(bucket.ns() - kDrawnExtraNs, 0.0);
    bucket.calls *= factor;
    if (bucket.calls * ns > left_ns) bucket.calls = left_ns / ns;
    left_ns = std::max(left_ns - bucket.calls * ns, 0.0);
    bucket.calls = std::round(bucket.calls);
    limited.add(bucket);
  }
  latency.estimated = std::move(limited);
}

}  // namespace

void limit_sampled_durations(CallTree& tree) {
  llvm::DenseMap<std::uint64_t, double> totals_ns;  // by thread and function
  for (const profile::Latency& latency : tree.latencies) {
    if (!latency.estimated.buckets().empty())
      totals_ns[key_of(latency.thread, latency.function)] = 0;
  }
  if (totals_ns.empty()) return;
  for (const NodeId id : tree.nodes.ids()) {
    const Node& node = tree.nodes[id];
    const auto total = totals_ns.find(key_of(node.thread, node.function));
    if (total != totals_ns.end() && node.outermost()) total->second += tree.total.at(id, kElapsed);
  }
  for (profile::Latency& latency : tree.latencies) {
    if (!latency.estimated.buckets().empty())
      limit(latency, totals_ns[key_of(latency.thread, latency.function)]);
  }
}

}  // namespace arcprof::analysis
