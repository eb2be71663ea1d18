// What the reader accepts in one file. Each is well above what the runtime writes, and keeps a
// damaged or sparse file from choosing how much time and memory it takes. docs/limits.md lists
// them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace arcprof::profile {

inline constexpr std::uint64_t kLargestFile = std::uint64_t{4} << 30;
inline constexpr double kLongestRunNs = 1e18;  // thirty years
inline constexpr std::size_t kLargestSlotsRecord = 64 << 20;
inline constexpr std::size_t kLongestCommand = 64 << 10;
inline constexpr std::size_t kLongestPath = 16 << 10;
inline constexpr std::size_t kMostCompilers = 32;  // in one process
inline constexpr std::size_t kLongestCompilerName = 100;
inline constexpr std::size_t kMostImageBytes = 1 << 20;
inline constexpr std::size_t kMostExcerptBytes = 64 << 20;
inline constexpr std::uint32_t kMostMappings = 64;  // in one excerpt
inline constexpr std::size_t kMostExcerptFrames = 256;
inline constexpr std::size_t kMostCounters = 40'000'000;  // by context and line, in all files
inline constexpr std::uint32_t kExactDepth = 512;      // of a whole stack; deeper, recursion folds
inline constexpr std::uint32_t kGreatestDepth = 4096;  // after folding

}  // namespace arcprof::profile
