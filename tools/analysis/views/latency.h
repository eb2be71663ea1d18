// The distribution of each function's calls, summed over threads and processes.
//
// A timed call counts once. Untimed calls count through a random sample of them, but only if that
// stands for most of them. Otherwise the timed calls would be little more than a function's first
// ones, and then it has no distribution.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

struct Percentile {
  const char* name;  // as a user reads it
  const char* key;   // without the dot
  double share;
};

inline constexpr std::array<Percentile, 4> kPercentiles{
    {{"p50", "p50", 0.5}, {"p90", "p90", 0.9}, {"p99", "p99", 0.99}, {"p99.9", "p999", 0.999}}};

struct LatencySummary {
  FunctionId function = kNone;
  std::uint64_t calls = 0;
  std::uint64_t timed_calls = 0;  // that have returned
  std::uint64_t untimed_calls = 0;
  std::uint64_t drawn_calls = 0;  // timed calls that stand for the untimed; 0 if nothing does
  profile::Histogram
      histogram;             // of the timed calls, and of the untimed if something stands for them
  double resolution_ns = 0;  // a shorter duration means little
  bool below_resolution = false;  // its median is too short for the clock
  bool lacks_tail_call = false;   // calls end where it jumps, so every duration is a lower bound
  double max_ns = 0;
  std::vector<profile::SlowCall> slowest;  // the slowest first; their parts the largest first
  std::vector<profile::DurationBand> bands;

  // The duration that this share of the calls does not exceed. None if too few were timed to tell.
  [[nodiscard]] std::optional<double> percentile(double share) const;
  // Whether the histogram may be shown as the function's.
  [[nodiscard]] bool has_distribution() const { return percentile(0.5).has_value(); }
  [[nodiscard]] bool is_sampled() const { return untimed_calls != 0; }
  [[nodiscard]] bool is_max_a_bound() const { return is_sampled() || lacks_tail_call; }
};

// A function is missing if none of its calls was timed to its end, if an older arcprof recorded it,
// or if --focus has kept only some of its calls.
using Latencies = std::map<VertexId, LatencySummary>;

// `threads` is Filtered::threads. Every function that the result names has a vertex.
Latencies summarize_latency(const profile::Profile& profile, const CallTree& tree,
                            const CallGraph& graph, const std::vector<bool>& threads = {});

// For drawing: calls from `from_ns` up to `to_ns`.
struct DurationBin {
  double from_ns = 0;
  double to_ns = 0;
  double calls = 0;
};

// At most `most` bins with round limits, which grow by about one factor and leave no gap.
std::vector<DurationBin> bin_durations(const profile::Histogram& histogram, std::size_t most);

}  // namespace arcprof::analysis
