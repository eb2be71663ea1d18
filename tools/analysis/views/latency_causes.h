// Why a function's slow calls were slow: where they spent more time than a typical call does.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/analysis/views/latency.h"

namespace arcprof::analysis {

// Estimates how a call of the median's length divides its time.
class TypicalCalls {
 public:
  TypicalCalls(const profile::Profile& profile, const CallTree& tree);

  // The largest part first. Empty without a median.
  [[nodiscard]] std::vector<profile::CallPart> of(const LatencySummary& latency) const;

 private:
  [[nodiscard]] std::vector<profile::CallPart> all_calls_of(FunctionId function) const;

  const profile::Profile& profile_;
  const CallTree& tree_;
  Children children_;
  List<FunctionId, std::vector<NodeId>> outermost_;
};

struct LatencyCause {
  enum class State : std::uint8_t { kOnCpu, kBlocked, kPreempted };

  State state = State::kOnCpu;
  FunctionId function = kNone;  // kNone for many places together, as a preemption always has
  FunctionId caller = kNone;    // its main one
  MetricId wait_kind = kNone;
  double share = 0;  // of the extra time
};

struct LatencyCauses {
  // They are those of all calls above p99, or else of so many of the slowest.
  bool above_p99 = false;
  double calls = 0;
  bool is_extra = false;             // a typical call's time has been taken off
  std::vector<LatencyCause> causes;  // the largest first; empty if no call stands out
};

LatencyCauses find_latency_causes(const LatencySummary& latency,
                                  const std::vector<profile::CallPart>& typical);

}  // namespace arcprof::analysis
