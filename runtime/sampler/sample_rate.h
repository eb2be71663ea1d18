// How often to sample. An estimate's error falls with the root of the number of samples, but their
// cost rises with the number itself. So unless ARCPROF_SAMPLE_HZ is set, the period grows with the
// samples that the process has taken: a short run gets enough, and a long one pays little.
#pragma once

#include <cstdint>

#include "runtime/base/global_lock.h"

namespace arcprof::runtime {

// In CPU time.
std::uint64_t sample_period_ns(const GlobalLock& guard);
void count_sample(const GlobalLock& guard);

// Whether a new thread, after so many others, is one of the few that get a perf event at once. That
// costs as much as a dozen short threads do, so the chance falls as the process starts more.
bool draws_quick_start(std::uint64_t threads_started);

// A period near the given one. A round or a lasting one could keep step with the program.
std::uint64_t random_period_near(std::uint64_t period_ns);

}  // namespace arcprof::runtime
