// Takes the profiler's own time out of each span.
//
// Clock readings cost what the calibration says, unless samples of the runtime show more. An inline
// hook costs what its samples show, with two exceptions. A sample names the oldest unfinished
// instruction, so the function's own call and return hide behind the hook: each call gets back what
// the runtime has measured for a bare one. And samples beyond what hooks could cost have caught the
// program's own stalls.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "tools/analysis/tree/spans.h"

namespace arcprof::analysis {

class HookCosts {
 public:
  explicit HookCosts(Spans& spans);

  // Sets Span::running_ns and Span::hooks_ns.
  void take_out(Span& span) const;

  // Adds the claims of the program's time that samples found in hooks, or that hides behind them.
  // The span's other claims must be there already.
  void add_claims(Span& span) const;

  // The time that a sample shows of the program itself, apart from that.
  [[nodiscard]] double program_weight(const profile::Sample& sample) const;

 private:
  struct Costs {
    double brief_interval_ns = 0;  // for each clock reading of spans that do little else
    double hook_ns = 0;            // for each call, on average
    double hidden_ns = 0;          // of that
    double sample_ns = 0;
  };

  struct HookSamples {
    std::vector<const profile::Sample*> samples;
    Weights weights;
    double stall_share = 0;
  };

  void measure_intervals();
  void find_stalls();
  void measure_hooks();
  [[nodiscard]] double stall_weight(const Span& span) const;

  Spans& spans_;
  profile::List<profile::ProcessId, Costs> costs_;
  llvm::DenseMap<profile::Id, HookSamples> in_hooks_;  // by context
};

}  // namespace arcprof::analysis
