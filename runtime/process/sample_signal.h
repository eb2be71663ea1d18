// The handler of the sampler's signal. It finds the interrupted thread's current node and stores a
// sample there.
#pragma once

#include <csignal>

namespace arcprof::runtime {

// It also charges the time since the last clock reading, so a killed process loses at most two
// sampling periods.
void on_sample_signal(int signal, siginfo_t* info, void* context);

}  // namespace arcprof::runtime
