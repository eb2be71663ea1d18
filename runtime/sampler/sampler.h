// Makes the kernel interrupt each thread with a signal at regular steps of its CPU time. Each such
// signal is one sample. There are two sources. Both count CPU time only, so their signal never
// interrupts a call that is waiting, and neither holds a descriptor or needs a thread.
//
// A thread starts on a one-shot CPU timer, which is cheap to make but fires only at the kernel's
// tick, and so can keep step with a program that runs at a fixed rate. A busy thread moves on to a
// perf event, which keeps any rate, but whose first use can stall for milliseconds. That event is
// blind to the kernel, so the timer stays on, and only ticks that meet the kernel count from then.
//
// The program must not notice any of this. So sampling stops wherever the program could come upon
// the signal, and starts again afterwards.
#pragma once

#include <csignal>

#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

// Ignored by default, so one that is still pending after exec does no harm.
inline constexpr int kSampleSignal = SIGURG;

using SignalHandler = void (*)(int, siginfo_t*, void*);
void install_sampler(const GlobalLock& guard, SignalHandler handler);

// These act on the calling thread.
void start_sampling(const GlobalLock& guard, Thread& thread);
struct SampleWeight {
  std::uint64_t ns = 0;  // the CPU time that a signal stands for; 0 if it is not a sample
  bool in_kernel = false;
};
// Also asks for the next one. `cpu_ns` is the thread's CPU time, or 0 if that has not been read.
SampleWeight accept_sample(const GlobalLock& guard, Thread& thread, const siginfo_t& info,
                           bool after_system_call, std::uint64_t cpu_ns);
// Stops or restarts sampling to suit the program's handlers, mask and alternate stack.
void review_sampling(const GlobalLock& guard, Thread& thread);
// Stops sampling if the signal is blocked, where the program could come upon it.
void hide_sampler(const GlobalLock& guard, Thread& thread);
// Stops it if the program has set a small alternate stack where no hook saw that.
void avoid_small_signal_stack(const GlobalLock& guard, Thread& thread, const stack_t& stack);
void follow_signal_mask(Thread& thread);
bool is_sample_overdue(const Thread& thread, std::uint64_t cpu_ns);

// True about once a tick, while samples may be keeping step with the program.
bool is_probe_due(Thread& thread, std::uint64_t cpu_ns);

// For a forked child, which may be one of very many: its threads count as late ones.
void wait_with_perf_events();
void expect_signal_waits();

// These act on any thread.
void pause_sampling(const GlobalLock& guard, Thread& thread);
void resume_sampling(const GlobalLock& guard, Thread& thread);
void release_sampling(const GlobalLock& guard, Thread& thread);

// Gives the signal back the action that it had, once every thread is paused.
void uninstall_sampler(const GlobalLock& guard);
// Takes the signal again, unless the program now handles it. Returns whether it did so.
bool reclaim_signal(const GlobalLock& guard);

}  // namespace arcprof::runtime
