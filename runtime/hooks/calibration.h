// Timing a call takes time itself. The runtime measures that cost at its start, and stores it in
// the header, so that the tool can take it out of the figures (runtime/tree/clock_costs.h).
#pragma once

namespace arcprof::runtime {

// Measures what timing a call costs, on a tree that readers drop.
void calibrate();

}  // namespace arcprof::runtime
