#pragma once

#include <csignal>

namespace arcprof::runtime {

// The sampler's handler. It ends an interval too, so a killed process loses two periods at most.
void on_sample_signal(int signal, siginfo_t* info, void* context);

}  // namespace arcprof::runtime
