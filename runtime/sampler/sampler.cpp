#include "runtime/sampler/sampler.h"

#include <sys/auxv.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "runtime/base/clock.h"
#include "runtime/base/settings.h"
#include "runtime/sampler/full_stacks.h"
#include "runtime/sampler/perf_event.h"
#include "runtime/sampler/sample_rate.h"
#include "runtime/sampler/signal_mask.h"
#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {
namespace {

using Source = Thread::Source;

// The CPU time that earns a thread a perf event. The process's first may stall it for 15 ms, and
// each later one takes about 0.1 ms.
constexpr std::uint64_t kCpuBeforeFirstPerfNs = 30'000'000;
constexpr std::uint64_t kCpuBeforePerfNs = 8'000'000;
constexpr std::uint32_t kFirstThreads = 16;
// On a busy machine a new thread starts just after a tick, and a short one never meets the next. So
// a random few of the later threads and forked children begin with some quick samples.
constexpr std::uint64_t kQuickPeriodNs = 150'000;
constexpr std::uint64_t kQuickSamples = 8;
constexpr std::uint64_t kSamplesPerPerfEvent = 2048;  // at most, in case its period keeps step
// Long enough for the thread to be in its own code, and short enough for the next tick to count.
constexpr std::uint64_t kSoonNs = 20'000;
constexpr std::uint64_t kPeriodsBetweenQuietTimers = 4;
// A perf event's timer is set and cancelled at each context switch, which in a virtual machine
// takes some 10 us. A thread that blocks this often cannot keep step with the tick, so it needs
// none.
constexpr std::uint64_t kShortestCycleForPerfNs = 200'000;
constexpr std::uint64_t kBetweenSwitchCountsNs = 20'000'000;
constexpr std::int64_t kMostTicksOfDebt = 16;
// The program's SA_ONSTACK handlers land on it too, and expect a thread's stack.
constexpr std::size_t kSignalStackSize = 8 << 20;
constexpr std::size_t kSignalStackUnderLimit = 128 << 10;  // of address space
constexpr std::size_t kLeastSignalStack = 16 << 10;
constexpr std::size_t kRoomForHandlers = 6 << 10;
constexpr std::uint64_t kMostPausesForMask = 64;
// On a busy machine a thread can miss every tick for long, so it gets its perf event back as soon
// as a pause ends. That costs 0.1 ms, and so is done only this often in a process.
constexpr std::uint64_t kMostQuickResumes = 16;
constexpr unsigned long kHasRestorer = 0x04000000;

struct KernelAction {
  SignalHandler handler;
  unsigned long flags;
  void (*restorer)();
  SignalSet mask;
};

SignalHandler our_handler = nullptr;
bool installed = false;
KernelAction replaced;
bool program_takes_signals = false;  // with sigwait, signalfd or the like
std::size_t signal_stack_size = kSignalStackSize;
// Below this, a sample on top of the program's own handler might overflow its alternate stack.
std::size_t least_signal_stack = kLeastSignalStack;
bool has_used_perf = false;
std::uint64_t threads_started = 0;
std::uint64_t resumes = 0;

SignalHandler current_handler() {
  KernelAction action{};
  sys(SYS_rt_sigaction, kSampleSignal, nullptr, &action, sizeof action.mask);
  return action.handler;
}

void set_timer(const Thread& thread, std::uint64_t ns) {
  if (thread.timer < 0) return;
  const itimerspec once{
      {}, {static_cast<time_t>(ns / 1'000'000'000), static_cast<long>(ns % 1'000'000'000)}};
  sys(SYS_timer_settime, thread.timer, 0, &once, nullptr);
}

// Returns whether the thread's alternate stack has room for a sample.
bool provide_signal_stack(Thread& thread) {
  stack_t stack{};
  sys(SYS_sigaltstack, nullptr, &stack);
  const bool is_set = (stack.ss_flags & SS_DISABLE) == 0;
  thread.program_stack = is_set && stack.ss_sp != thread.signal_stack ? stack.ss_sp : nullptr;
  if (is_set) return stack.ss_size >= least_signal_stack;
  if (thread.signal_stack == nullptr) {
    thread.signal_stack = map_private(signal_stack_size);
    if (thread.signal_stack == nullptr) return false;
    sys(SYS_mprotect, thread.signal_stack, cpu::page_size(), PROT_NONE);
  }
  stack = {thread.signal_stack, 0, signal_stack_size};
  return sys(SYS_sigaltstack, &stack, nullptr) == 0;
}

// Not by the timer's id, which qemu-user leaves untranslated in a signal.
bool is_sample(const siginfo_t& info, const Thread& thread) {
  return (info.si_code == SI_TIMER && info.si_value.sival_ptr == &thread) ||
         info.si_code == POLL_IN;
}

// Keeps the program from finding our signal with sigwait, or by unblocking it in ppoll.
void drop_pending_sample(const Thread& thread) {
  static siginfo_t info;
  for (int source = 0; source < 2 && take_pending_signal(kSampleSignal, &info); ++source) {
    if (is_sample(info, thread)) continue;
    sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), thread.tid, kSampleSignal, &info);
    return;
  }
}

// Beside a perf event the timer fires at every tick only while there is kernel time to account for.
void restart_timer(const Thread& thread) {
  std::uint64_t ns = thread.period_asked_ns;
  if (thread.source == Source::kPerf) {
    const bool owes = thread.kernel_debt_ns > static_cast<std::int64_t>(ns);
    ns = owes ? 0 : kPeriodsBetweenQuietTimers * ns;
  }
  set_timer(thread, ns <= kernel_tick_ns ? kSoonNs : ns - kernel_tick_ns / 2);
}

void move_to_perf_event(const GlobalLock& guard, Thread& thread, std::uint64_t asked_ns) {
  const std::uint64_t period_ns = random_period_near(asked_ns);
  thread.perf_samples = 0;
  thread.perf_refused = !open_perf_event(guard, thread, kSampleSignal, period_ns);
  if (!thread.perf_refused) {
    if (thread.source != Source::kPerf) {
      // The event has missed nothing yet. Time from a pause must not go to the code that follows.
      thread.kernel_debt_ns = 0;
      thread.cpu_at_timer_ns = thread_cpu_ns(thread.tid);
    }
    thread.period_asked_ns = asked_ns;
    thread.perf_period_ns = period_ns;
    thread.source = Source::kPerf;
    has_used_perf = true;
  } else if (thread.source == Source::kPerf && thread.switches == nullptr) {
    thread.source = Source::kTimer;
  }
}

// A rate that was asked for, and that the tick can give, is kept by the timer.
bool may_use_perf(const GlobalLock& guard, const Thread& thread) {
  if (thread.perf_refused) return false;
  return settings.sample_hz_given ? sample_period_ns(guard) < kernel_tick_ns
                                  : !thread.blocks_often || thread.timer < 0;
}

void count_switches(Thread& thread) {
  const std::uint64_t now = monotonic_ns();
  const std::uint64_t elapsed_ns = now - thread.switches_counted_at_ns;
  if (elapsed_ns < kBetweenSwitchCountsNs) return;
  const long switches = thread.times_yielded - thread.switches_counted;
  thread.blocks_often = switches > static_cast<long>(elapsed_ns / kShortestCycleForPerfNs);
  thread.switches_counted = thread.times_yielded;
  thread.switches_counted_at_ns = now;
}

void move_to_timer(Thread& thread, std::uint64_t period_ns) {
  stop_perf_event(thread);
  thread.source = Source::kTimer;
  thread.period_asked_ns = period_ns;
  thread.cpu_at_sample_ns = thread_cpu_ns(thread.tid);
  restart_timer(thread);
}

// Moves a busy thread to a perf event, and renews that as the rate falls.
void tune_source(const GlobalLock& guard, Thread& thread, std::uint64_t cpu_ns) {
  const std::uint64_t period_ns = sample_period_ns(guard);
  count_switches(thread);
  if (thread.source == Source::kPerf && thread.blocks_often && !thread.perf_refused &&
      !may_use_perf(guard, thread)) {
    move_to_timer(thread, period_ns);
  } else if (thread.source == Source::kPerf) {
    const bool is_old = thread.perf_samples >= kSamplesPerPerfEvent ||
                        period_ns > thread.period_asked_ns + thread.period_asked_ns / 4;
    if (is_old && thread.perf_samples >= kQuickSamples && !thread.perf_refused)
      move_to_perf_event(guard, thread, period_ns);
  } else if (thread.source == Source::kTimer) {
    thread.period_asked_ns = period_ns;
    const std::uint64_t needed_ns = settings.sample_hz_given ? 0
                                    : has_used_perf          ? kCpuBeforePerfNs
                                                             : kCpuBeforeFirstPerfNs;
    if (cpu_ns >= needed_ns && may_use_perf(guard, thread))
      move_to_perf_event(guard, thread, period_ns);
  }
}

// A thread without hooks that keeps step with the tick would never be seen to have earned a perf
// event, so the first few get theirs at once, if that brings no stall or the user wants samples.
void choose_first_source(const GlobalLock& guard, Thread& thread) {
  const bool is_early = ++threads_started <= kFirstThreads;
  const bool is_welcome = has_used_perf || settings.sample_hz_given || keeps_full_stacks();
  const std::uint64_t period_ns = sample_period_ns(guard);
  if (thread.timer < 0 || (may_use_perf(guard, thread) && is_early && is_welcome)) {
    move_to_perf_event(guard, thread, period_ns);
  } else if (may_use_perf(guard, thread) && !is_early && draws_quick_start(threads_started)) {
    move_to_perf_event(guard, thread, std::min(period_ns, kQuickPeriodNs));
  }
}

std::uint64_t longest_gap_ns(const Thread& thread) {
  return thread.period_asked_ns *
             (thread.source == Source::kPerf ? kPeriodsBetweenQuietTimers : 1) +
         2 * kLongestKernelTickNs;
}

// The time since the last sample. A signal that was held back does not stand for all of it.
std::uint64_t note_arrival(Thread& thread, std::uint64_t cpu_ns) {
  const std::uint64_t gap_ns =
      format::excess(cpu_ns, std::exchange(thread.cpu_at_sample_ns, cpu_ns));
  if (!std::exchange(thread.was_blocked, false)) return gap_ns;
  if (gap_ns > longest_gap_ns(thread)) thread.flags |= Thread::kUnsampled;
  return std::min(gap_ns, thread.period_asked_ns + kernel_tick_ns);
}

SampleWeight weigh_perf_sample(Thread& thread) {
  if (thread.source != Source::kPerf) return {};  // it was pending when its event was stopped
  thread.perf_samples += 1;
  thread.first_sample = false;
  thread.kernel_debt_ns -= static_cast<std::int64_t>(thread.perf_period_ns);
  // Without a timer, the kernel's time can only go to the next sample.
  if (thread.timer < 0) return {note_arrival(thread, thread_cpu_ns(thread.tid))};
  if (thread.was_blocked) {
    note_arrival(thread, thread_cpu_ns(thread.tid));
  } else {
    thread.cpu_at_sample_ns += thread.perf_period_ns;
  }
  return {thread.perf_period_ns};
}

SampleWeight weigh_timer_sample(Thread& thread, bool after_system_call, std::uint64_t cpu_ns) {
  const std::uint64_t gap_ns = note_arrival(thread, cpu_ns);
  const std::uint64_t used_ns =
      format::excess(cpu_ns, std::exchange(thread.cpu_at_timer_ns, cpu_ns));
  const TickTimes before = std::exchange(thread.tick_times, thread_tick_times(thread.tid));
  const std::uint64_t kernel_ns = thread.tick_times.kernel_ns - before.kernel_ns;
  const bool in_kernel =
      kernel_ns != 0 && (after_system_call || thread.tick_times.user_ns == before.user_ns);
  const bool is_first = std::exchange(thread.first_sample, false);
  if (thread.source == Source::kTimer) {
    // The first tick meets a short thread by a chance that grows with its life, and so stands for a
    // whole tick.
    const bool rounds_up = is_first && thread.period_asked_ns <= kernel_tick_ns;
    return {std::max<std::uint64_t>(gap_ns, rounds_up ? kernel_tick_ns : 1), in_kernel};
  }
  // Ticks may keep step with the program, so they get no more than the perf event has missed.
  std::int64_t& debt = thread.kernel_debt_ns;
  debt = std::max(debt + static_cast<std::int64_t>(used_ns),
                  -static_cast<std::int64_t>(thread.perf_period_ns));
  const std::int64_t paid =
      in_kernel ? std::clamp<std::int64_t>(debt, 0, static_cast<std::int64_t>(kernel_ns)) : 0;
  debt = std::min(debt - paid, kMostTicksOfDebt * static_cast<std::int64_t>(kernel_tick_ns));
  return {static_cast<std::uint64_t>(paid), true};
}

}  // namespace

void install_sampler(const GlobalLock& guard, SignalHandler handler) {
  if (settings.sample_hz == 0) return;
  our_handler = handler;
  if (limit_of(RLIMIT_AS) != RLIM_INFINITY) signal_stack_size = kSignalStackUnderLimit;
  // The kernel saves all registers for each of the two signals, which with AMX takes 12 KB.
  least_signal_stack =
      std::max(kLeastSignalStack, 2 * getauxval(AT_MINSIGSTKSZ) + kRoomForHandlers);
  reclaim_signal(guard);
}

void uninstall_sampler(const GlobalLock& /*guard*/) {
  if (installed && current_handler() == our_handler) {
    // Either way the signal is ignored, which also discards any that are pending.
    sys(SYS_rt_sigaction, kSampleSignal, &replaced, nullptr, sizeof replaced.mask);
  }
  installed = false;
}

bool reclaim_signal(const GlobalLock& /*guard*/) {
  if (our_handler == nullptr) return false;
  const SignalHandler handler = current_handler();
  if (handler == our_handler && installed) return false;
  installed =
      handler == our_handler || address_of(reinterpret_cast<void*>(handler)) <= 1;  // SIG_IGN
  if (!installed) {
    header->flags |= format::Header::kSignalTaken;
    return false;
  }
  const KernelAction action{our_handler, SA_SIGINFO | SA_RESTART | SA_ONSTACK | kHasRestorer,
                            arcprof_sigaction_return, ~SignalSet{0}};
  sys(SYS_rt_sigaction, kSampleSignal, &action, handler != our_handler ? &replaced : nullptr,
      sizeof action.mask);
  return true;
}

void start_sampling(const GlobalLock& guard, Thread& thread) {
  thread.timer = -1;
  thread.source = Source::kNone;
  thread.perf_refused = false;
  thread.first_sample = true;
  thread.times_blocked = 0;
  thread.tick_times = {};
  thread.blocks_often = false;
  thread.switches_counted = 0;
  thread.switches_counted_at_ns = monotonic_ns();
  if (our_handler == nullptr) return;
  static sigevent event;
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSampleSignal;
  event.sigev_value.sival_ptr = &thread;
  event._sigev_un._tid = static_cast<pid_t>(thread.tid);
  if (sys(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer) != 0) thread.timer = -1;
  thread.may_sample = true;
  thread.period_asked_ns = sample_period_ns(guard);
  reclaim_signal(guard);
  thread.stack_fits = installed && provide_signal_stack(thread);
  if (thread.stack_fits) open_signal_of_new_thread(guard);
  thread.was_blocked = guard.was_blocked(kSampleSignal);
  if (thread.was_blocked) return;
  resume_sampling(guard, thread);
  if (thread.source == Source::kTimer) choose_first_source(guard, thread);
  if (thread.timer < 0 && thread.perf_refused) header->flags |= format::Header::kNoSampleSource;
}

void resume_sampling(const GlobalLock& /*guard*/, Thread& thread) {
  if (!installed || !thread.stack_fits || !thread.may_sample || thread.source == Source::kPerf)
    return;
  thread.source = Source::kTimer;
  restart_timer(thread);
}

void pause_sampling(const GlobalLock& /*guard*/, Thread& thread) {
  if (thread.source != Source::kNone) set_timer(thread, 0);
  if (thread.source == Source::kPerf) stop_perf_event(thread);
  thread.source = Source::kNone;
}

void release_sampling(const GlobalLock& /*guard*/, Thread& thread) {
  if (thread.timer >= 0) sys(SYS_timer_delete, thread.timer);
  release_perf_event(thread);
  thread.timer = -1;
  thread.may_sample = false;
  thread.source = Source::kNone;
}

SampleWeight accept_sample(const GlobalLock& guard, Thread& thread, const siginfo_t& info,
                           bool after_system_call, std::uint64_t cpu_ns) {
  if (thread.source == Source::kNone || !is_sample(info, thread)) return {};
  const bool by_timer = info.si_code == SI_TIMER;
  if (by_timer && cpu_ns == 0) cpu_ns = thread_cpu_ns(thread.tid);
  const SampleWeight weight =
      by_timer ? weigh_timer_sample(thread, after_system_call, cpu_ns) : weigh_perf_sample(thread);
  if (weight.ns != 0) {
    ++(by_timer ? header->timer_samples : header->perf_samples);
    count_sample(guard);
  }
  tune_source(guard, thread, cpu_ns);
  if (by_timer) restart_timer(thread);
  return weight;
}

bool is_sample_overdue(const Thread& thread, std::uint64_t cpu_ns) {
  return thread.may_sample && cpu_ns > std::max(thread.cpu_at_sample_ns, thread.cpu_at_review_ns) +
                                           longest_gap_ns(thread);
}

bool is_probe_due(Thread& thread, std::uint64_t cpu_ns) {
  const bool ticks_miss_kernel =
      thread.kernel_debt_ns >= kMostTicksOfDebt * static_cast<std::int64_t>(kernel_tick_ns);
  if (!thread.may_sample || (thread.source == Source::kPerf && !ticks_miss_kernel) ||
      cpu_ns < thread.cpu_at_probe_ns + kernel_tick_ns / 2) {
    return false;
  }
  thread.cpu_at_probe_ns = cpu_ns;
  return true;
}

void wait_with_perf_events() { threads_started = kFirstThreads; }

void review_sampling(const GlobalLock& guard, Thread& thread) {
  if (!thread.may_sample) return;
  const std::uint64_t cpu_ns = thread_cpu_ns(thread.tid);
  if (cpu_ns == 0) return;  // a child of vfork, which has signal settings of its own
  const bool overdue = is_sample_overdue(thread, cpu_ns);
  if (overdue) thread.cpu_at_review_ns = cpu_ns;
  reclaim_signal(guard);
  const void* stack_before = thread.program_stack;
  thread.stack_fits = installed && provide_signal_stack(thread);
  // Coroutines are made by leaving a frame on an alternate stack that is set for some microseconds.
  // A sample would overwrite it, so the next is a whole tick away.
  const bool has_new_stack =
      thread.program_stack != nullptr && thread.program_stack != stack_before;
  if (has_new_stack && thread.source != Source::kNone) {
    thread.was_blocked = true;
    pause_sampling(guard, thread);
    drop_pending_sample(thread);
  }
  const bool blocked = guard.was_blocked(kSampleSignal);
  if (installed && overdue && (blocked || thread.was_blocked || !thread.stack_fits))
    thread.flags |= Thread::kUnsampled;
  if (thread.stack_fits) {
    const bool resumes_quickly = !blocked && thread.source == Source::kNone && has_used_perf &&
                                 thread.program_stack == nullptr && ++resumes <= kMostQuickResumes;
    // Restarting a timer that runs would only put off its sample.
    if (!blocked && (overdue || thread.source == Source::kNone)) resume_sampling(guard, thread);
    if (!blocked && (overdue || resumes_quickly || thread.timer < 0))
      tune_source(guard, thread, cpu_ns);
    if (has_new_stack && thread.source == Source::kTimer) set_timer(thread, kernel_tick_ns);
  } else {
    pause_sampling(guard, thread);
  }
}

void expect_signal_waits() { program_takes_signals = true; }

void hide_sampler(const GlobalLock& guard, Thread& thread) {
  if (thread.source == Source::kNone || !guard.was_blocked(kSampleSignal)) return;
  thread.was_blocked = true;
  pause_sampling(guard, thread);
  drop_pending_sample(thread);
}

void avoid_small_signal_stack(const GlobalLock& guard, Thread& thread, const stack_t& stack) {
  if (stack.ss_size == 0 || stack.ss_size >= least_signal_stack || thread.source == Source::kNone)
    return;
  thread.stack_fits = false;
  thread.flags |= Thread::kUnsampled;
  pause_sampling(guard, thread);
  drop_pending_sample(thread);
}

// A shell blocks and unblocks signals so often that a timer which stopped each time would never
// fire. Such a thread's is left running, unless the program has been seen to wait for signals.
void follow_signal_mask(Thread& thread) {
  if (!thread.may_sample) return;
  SignalSet mask = 0;
  sys(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &mask, sizeof mask);
  const bool blocked = (mask & signal_bit(kSampleSignal)) != 0;
  const bool sampling = thread.source != Source::kNone;
  thread.was_blocked |= blocked;
  const bool must_hide = blocked && sampling &&
                         (program_takes_signals || ++thread.times_blocked <= kMostPausesForMask);
  if (must_hide && is_own_process()) hide_sampler(GlobalLock(), thread);
  if (!blocked && !sampling && installed && is_own_process()) review_sampling(GlobalLock(), thread);
}

}  // namespace arcprof::runtime
