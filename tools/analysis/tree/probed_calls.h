// Holds samples against calls that were timed at random. Where perf events are forbidden, samples
// come only at the kernel's tick, and in a program that runs at a fixed rate they may all fall in
// one stage. The mean of the timed calls, times the exact count, cannot be fooled in that way. It
// misses rare long calls, though, so it prevails only where the two disagree.
#pragma once

#include <span>

#include "tools/analysis/tree/spans.h"

namespace arcprof::analysis {

// The probes are of calls from the span's leader. The span must have claims.
void check_against_probes(const Spans& spans, Span& span,
                          std::span<const profile::Probe* const> probes);

}  // namespace arcprof::analysis
