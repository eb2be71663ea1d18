// Samples for spans that have none. Of many short threads or forked children, only a few meet a
// sample, but those few are a fair poll of all. So a span without samples borrows from the spans at
// the same path in other threads.
#pragma once

#include "tools/analysis/tree/spans.h"

namespace arcprof::analysis {

// The spans' claims must be those of their own samples.
void borrow_samples(Spans& spans);

}  // namespace arcprof::analysis
