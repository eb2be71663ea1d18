#include "runtime/sampler/sampler.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "runtime/base/clock.h"
#include "runtime/base/settings.h"
#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {
namespace {

using Source = Thread::Source;

constexpr std::uint64_t kCpuBeforePerfNs = 1'000'000'000;  // by then its stall is under 1%
constexpr std::uint64_t kLongestTickNs = 10'000'000;
// The program's SA_ONSTACK handlers land on it too, and expect a thread's stack.
constexpr std::size_t kSignalStackSize = 8 << 20;
constexpr std::size_t kSignalStackUnderLimit = 128 << 10;  // of address space
constexpr std::size_t kLeastSignalStack = 16 << 10;
constexpr std::size_t kRoomForHandlers = 6 << 10;
constexpr std::uint64_t kMostPausesForMask = 64;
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
std::uint64_t period_ns = 0;
std::uint64_t tick_ns = kLongestTickNs;

SignalHandler current_handler() {
  KernelAction action{};
  sys(SYS_rt_sigaction, kSampleSignal, nullptr, &action, sizeof action.mask);
  return action.handler;
}

void set_timer(const Thread& thread, std::uint64_t ns) {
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

bool open_perf_event(Thread& thread) {
  // A seccomp filter may answer the call by killing the process.
  if (sys(SYS_prctl, PR_GET_SECCOMP) > 0) return false;
  static perf_event_attr event;
  event.size = PERF_ATTR_SIZE_VER0;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_TASK_CLOCK;
  event.sample_period = period_ns;
  event.exclude_kernel = 1;
  event.exclude_hv = 1;
  const long file = sys(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (file < 0) return false;
  // The mapping keeps the event alive without its descriptor.
  const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(thread.tid)};
  long page = -1;
  if (sys(SYS_fcntl, file, F_SETOWN_EX, &owner) == 0 &&
      sys(SYS_fcntl, file, F_SETSIG, kSampleSignal) == 0 &&
      sys(SYS_fcntl, file, F_SETFL, O_ASYNC) == 0) {
    page = sys(SYS_mmap, nullptr, cpu::page_size(), PROT_READ, MAP_SHARED, file, 0);
  }
  sys(SYS_close, file);
  if (page < 0) return false;
  if (thread.perf_page != nullptr) sys(SYS_munmap, thread.perf_page, cpu::page_size());
  thread.perf_page = reinterpret_cast<void*>(page);
  thread.switches = &static_cast<const perf_event_mmap_page*>(thread.perf_page)->lock;
  return true;
}

// Not by the timer's id, which qemu-user leaves untranslated in a signal.
bool is_sample(const siginfo_t& info, const Thread& thread) {
  return (info.si_code == SI_TIMER && info.si_value.sival_ptr == &thread) ||
         info.si_code == POLL_IN;
}

// Keeps the program from finding our signal with sigwait, or by unblocking it in ppoll.
void drop_pending_sample(const Thread& thread) {
  static siginfo_t info;
  if (take_pending_signal(kSampleSignal, &info) && !is_sample(info, thread)) {
    sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), thread.tid, kSampleSignal, &info);
  }
}

}  // namespace

void install_sampler(const GlobalLock& guard, SignalHandler handler) {
  if (settings.sample_hz == 0) return;
  our_handler = handler;
  if (limit_of(RLIMIT_AS) != RLIM_INFINITY) signal_stack_size = kSignalStackUnderLimit;
  // The kernel saves all registers for each of the two signals, which with AMX takes 12 KB.
  least_signal_stack =
      std::max(kLeastSignalStack, 2 * getauxval(AT_MINSIGSTKSZ) + kRoomForHandlers);
  // Slightly off the round figure, so as not to keep step with a program's own rhythm.
  period_ns = 1'003'000'000 / settings.sample_hz;
  timespec tick{};
  if (sys(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick) == 0) {
    tick_ns = static_cast<std::uint64_t>(tick.tv_nsec);
  }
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
  thread.times_blocked = 0;
  if (our_handler == nullptr) return;
  static sigevent event;
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSampleSignal;
  event.sigev_value.sival_ptr = &thread;
  event._sigev_un._tid = static_cast<pid_t>(thread.tid);
  sys(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer);
  reclaim_signal(guard);
  thread.stack_fits = installed && provide_signal_stack(thread);
  thread.was_blocked = guard.was_blocked(kSampleSignal);
  if (!thread.was_blocked) resume_sampling(guard, thread);
}

void resume_sampling(const GlobalLock& /*guard*/, Thread& thread) {
  if (!installed || !thread.stack_fits || thread.timer < 0 || thread.source == Source::kPerf)
    return;
  thread.source = Source::kTimer;
  set_timer(thread, period_ns);
}

void pause_sampling(const GlobalLock& /*guard*/, Thread& thread) {
  if (thread.source != Source::kNone) set_timer(thread, 0);
  if (thread.source == Source::kPerf) {
    // Covered rather than unmapped, since its thread may be about to read it.
    thread.switches = nullptr;
    sys(SYS_mmap, thread.perf_page, cpu::page_size(), PROT_READ,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  }
  thread.source = Source::kNone;
}

void release_sampling(const GlobalLock& /*guard*/, Thread& thread) {
  if (thread.timer >= 0) sys(SYS_timer_delete, thread.timer);
  if (thread.perf_page != nullptr) sys(SYS_munmap, thread.perf_page, cpu::page_size());
  thread.timer = -1;
  thread.perf_page = nullptr;
  thread.switches = nullptr;
  thread.source = Source::kNone;
}

std::uint64_t accept_sample(const GlobalLock& /*guard*/, Thread& thread, const siginfo_t& info,
                            std::uint64_t cpu_ns) {
  if (thread.source == Source::kNone || !is_sample(info, thread)) return 0;
  const std::uint64_t since_last = cpu_ns - thread.cpu_at_sample_ns;
  const bool held_back = std::exchange(thread.was_blocked, false);
  if (held_back && since_last > period_ns + 2 * kLongestTickNs) {
    thread.flags |= Thread::kUnsampled;
  }
  thread.cpu_at_sample_ns = cpu_ns;
  ++(info.si_code == SI_TIMER ? header->timer_samples : header->perf_samples);
  const bool wants_perf =
      period_ns < tick_ns && (settings.sample_hz_given || cpu_ns >= kCpuBeforePerfNs);
  if (wants_perf && thread.source == Source::kTimer && !thread.perf_refused) {
    thread.perf_refused = !open_perf_event(thread);
    if (!thread.perf_refused) thread.source = Source::kPerf;
  }
  // The perf event is blind to the kernel. There the timer overtakes it, and samples the way out.
  set_timer(thread, thread.source == Source::kPerf ? period_ns + period_ns / 2 : period_ns);
  // A signal that was held back does not stand for all the time that it waited.
  return std::max<std::uint64_t>(held_back ? std::min(since_last, period_ns + tick_ns) : since_last,
                                 1);
}

bool is_sample_overdue(const Thread& thread, std::uint64_t cpu_ns) {
  return our_handler != nullptr && thread.timer >= 0 &&
         cpu_ns > std::max(thread.cpu_at_sample_ns, thread.cpu_at_review_ns) + period_ns +
                      2 * kLongestTickNs;
}

void review_sampling(const GlobalLock& guard, Thread& thread) {
  if (our_handler == nullptr || thread.timer < 0) return;
  const std::uint64_t cpu_ns = thread_cpu_ns(thread.tid);
  if (cpu_ns == 0) return;  // a child of vfork, which has signal settings of its own
  const bool overdue = is_sample_overdue(thread, cpu_ns);
  if (overdue) thread.cpu_at_review_ns = cpu_ns;
  reclaim_signal(guard);
  const void* stack_before = thread.program_stack;
  thread.stack_fits = installed && provide_signal_stack(thread);
  // Coroutines are made by leaving a frame on an alternate stack that is set for some microseconds.
  // A sample would overwrite it, so the next is a whole period away.
  if (thread.program_stack != nullptr && thread.program_stack != stack_before &&
      thread.source != Source::kNone) {
    thread.was_blocked = true;
    pause_sampling(guard, thread);
    drop_pending_sample(thread);
  }
  const bool blocked = guard.was_blocked(kSampleSignal);
  if (installed && overdue && (blocked || thread.was_blocked || !thread.stack_fits))
    thread.flags |= Thread::kUnsampled;
  if (thread.stack_fits) {
    // Restarting a timer that runs would only put off its sample.
    if (!blocked && (overdue || thread.source == Source::kNone)) resume_sampling(guard, thread);
  } else {
    pause_sampling(guard, thread);
  }
}

std::uint64_t tick_if_it_limits(const Thread& thread) {
  return thread.source == Source::kTimer && settings.sample_hz * tick_ns >= 1'000'000'000 ? tick_ns
                                                                                          : 0;
}

void sample_soon(const Thread& thread) {
  // Long enough for the thread to be in its own code, and short enough for the next tick to count.
  constexpr std::uint64_t kSoonNs = 20'000;
  set_timer(thread, kSoonNs);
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
  if (thread.timer < 0) return;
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
