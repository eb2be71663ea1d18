// Joins what a sample's stack and its context each know about the callers.
//
//   stack:    main  qsort  compare           (a function that has jumped is missing)
//   context:  main  sort   compare           (uninstrumented code is missing)
//   path:     main  sort   qsort  compare
#pragma once

#include <span>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

// Fills in Sample::path, unless the two disagree. `stack` is outermost first, and ends in the
// innermost instrumented frame. `is_whole` says that it starts where the context's ancestors do.
void add_context_path(const Profile& profile, std::span<const SampledFrame> stack, bool is_whole,
                      Sample& sample);

}  // namespace arcprof::profile
