#pragma once

namespace arcprof::runtime {

// Measures what timing a call costs, on a tree that readers drop.
void calibrate();

}  // namespace arcprof::runtime
