// The names of the metrics that `arcprof record --heap` adds.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace arcprof::profile {

inline constexpr std::string_view kAllocations = "allocations";
inline constexpr std::string_view kAllocatedBytes = "allocated-bytes";
inline constexpr std::string_view kPeakBytes = "peak-bytes";
inline constexpr std::string_view kLeakedBytes = "leaked-bytes";
inline constexpr std::string_view kShortLived = "short-lived";
inline constexpr std::string_view kLeakedBlocks = "leaked-blocks";
inline constexpr std::array kHeapMetrics{kAllocations, kAllocatedBytes, kPeakBytes,
                                         kLeakedBytes, kShortLived,     kLeakedBlocks};

inline bool is_heap_metric(std::string_view name) {
  return std::ranges::count(kHeapMetrics, name) != 0;
}

// Such a metric is a state, and has no rate.
inline bool is_held_memory(std::string_view name) {
  return name == kPeakBytes || name == kLeakedBytes || name == kLeakedBlocks;
}

// The internal metric that holds the variance of a sampled one.
inline std::string variance_of(std::string_view name) { return std::string(name) + "-variance"; }

}  // namespace arcprof::profile
