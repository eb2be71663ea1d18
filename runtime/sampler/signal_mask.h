// Keeps the sample signal unblocked, unseen by the program. Many programs block every signal in
// their worker threads, and mean nothing by blocking the sampler's. Under `arcprof record` that one
// stays open, while the program is told that it is blocked. A program that blocks it by name is
// obeyed.
#pragma once

#include <csignal>

#include "runtime/base/system.h"

namespace arcprof::runtime {

// Whether the calling thread was last told that the signal is blocked, though it is open.
bool is_signal_kept_open();

// What to pass on of a request to change the mask.
SignalSet keep_signal_open(int how, SignalSet asked);
// What the program expects to see, if the signal was kept open.
SignalSet as_if_blocked(SignalSet mask);

// For a thread that began with every signal blocked.
void unblock_sample_signal();
// Blocks it after all, once the program handles it.
void close_signal_if_taken();
// After others were unblocked. Returns whether it did so.
bool close_signal_unless_all_are_blocked();

// The program has a handler that runs with the signal blocked.
void note_masking_handler();
bool is_masked_by_a_handler();

// In the handler: a signal that is not a sample must stay pending, if the program takes it to be
// blocked. Returns whether it was put back.
bool keep_for_program(const siginfo_t& info, void* context);

}  // namespace arcprof::runtime
