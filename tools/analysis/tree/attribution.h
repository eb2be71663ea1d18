// Divides measured time among contexts and the uninstrumented code below them.
//
// Contexts that are joined by untimed calls form a span. The clock gives each span's time
// exactly. For each span:
//
//   1. waiting and the profiler's own time come off (hook_costs.h);
//   2. its samples claim the rest, or else borrowed ones (borrowed_samples.h), or else guesses;
//   3. calls that were timed at random may correct those claims (probed_calls.h);
//   4. preemption follows the running time, and blocked time goes where it was found.
#pragma once

#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

// Some of a thread's time, and where it was spent.
struct Share {
  profile::ContextId context;
  const profile::Sample* sample;  // says more exactly where; may be null
  double running_ns;
  double wait_ns;
  profile::LocationId location = profile::kNone;  // if there is no sample
  double preempted_ns = 0;  // the part of wait_ns in which the thread could have run
  double variance = 0;      // of running_ns, if that is an estimate

  [[nodiscard]] Share scaled(double fraction) const {
    Share part = *this;
    for (double* value : {&part.running_ns, &part.wait_ns, &part.preempted_ns, &part.variance})
      *value *= fraction;
    return part;
  }
};

struct Attribution {
  std::vector<Share> shares;
  std::vector<bool> estimated;  // for each context: its self time is not simply measured
  std::vector<bool> blurred;    // for each context: nor is its total, though its calls were timed
  std::vector<double> overhead_ns;  // for each thread: the hooks' time, which is in no share
};

Attribution share_out_time(const profile::Profile& profile);

}  // namespace arcprof::analysis
