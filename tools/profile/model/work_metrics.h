// The names of the metrics that a work build adds.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace arcprof::profile {

inline constexpr std::string_view kWork = "work";

// These are internal, and each is a fact about its own location. So a function has no sum of them,
// and they never pass to a caller. They are there only if lines were read.
inline constexpr std::string_view kLineRuns = "line-runs";
inline constexpr std::string_view kHasCode = "line-has-code";     // even if it never ran
inline constexpr std::string_view kRewritten = "line-rewritten";  // its runs are not the source's
// The next two stand on the first line of an inlined function.
inline constexpr std::string_view kInlinedCalls = "inlined-calls";
inline constexpr std::string_view kUncountedCalls = "inlined-uncounted";  // those are too few
inline constexpr std::array kLineFacts{kLineRuns, kHasCode, kRewritten, kInlinedCalls,
                                       kUncountedCalls};

inline bool is_line_fact(std::string_view name) {
  return std::ranges::count(kLineFacts, name) != 0;
}

}  // namespace arcprof::profile
