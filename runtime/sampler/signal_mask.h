// Keeps the sample signal unblocked, unseen by the program. Many programs block every signal in
// their worker threads, and mean nothing by blocking the sampler's. So that one stays open, while
// the program is told that it is blocked. A program that blocks it by name is obeyed. `arcprof
// record` edits the program's requests on their way; the plugin's hooks put the mask right around
// them.
#pragma once

#include <csignal>

#include "runtime/base/global_lock.h"

namespace arcprof::runtime {

// Whether the calling thread was last told that the signal is blocked, though it is open.
bool is_signal_kept_open();

// What to pass on of a request to change the mask.
SignalSet keep_signal_open(int how, SignalSet asked);
// What the program expects to see, if the signal was kept open.
SignalSet as_if_blocked(SignalSet mask);

// For a thread that began with every signal blocked.
void unblock_sample_signal();
void open_signal_of_new_thread(const GlobalLock& guard);

// For the plugin's hooks: before a call that sees the mask or hands it on, and afterwards. The
// second returns whether the first was called.
void show_true_mask();
bool reopen_signal();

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
