#include "runtime/process/process.h"

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>

#include <algorithm>

#include "runtime/arcs/arc_table.h"
#include "runtime/base/diagnostics.h"
#include "runtime/base/intern_table.h"
#include "runtime/base/own_stack.h"
#include "runtime/base/process_info.h"
#include "runtime/base/settings.h"
#include "runtime/heap/heap_profile.h"
#include "runtime/hooks/calibration.h"
#include "runtime/hooks/regions.h"
#include "runtime/latency/durations.h"
#include "runtime/locks/lock_profile.h"
#include "runtime/modules/code_ranges.h"
#include "runtime/modules/objects.h"
#include "runtime/modules/timed_names.h"
#include "runtime/process/sample_signal.h"
#include "runtime/sampler/full_stacks.h"
#include "runtime/sampler/sampler.h"
#include "runtime/sampler/stack_excerpts.h"
#include "runtime/storage/baseline.h"
#include "runtime/threads/current_context.h"
#include "runtime/threads/thread.h"
#include "runtime/threads/thread_names.h"
#include "runtime/tree/timing.h"
#include "runtime/tree/tree.h"
#include "runtime/work/work_counters.h"

namespace arcprof::runtime {
namespace {

enum class State : std::uint8_t { kNew, kStarting, kOff, kRecording };
State state = State::kNew;

void before_fork() {
  tls.current_at_fork = tls.thread->current;
  tls.paused_at_fork = header != nullptr && is_paused();
  tls.in_fork = true;
}

void after_fork_in_parent() {
  tls.current_at_fork = 0;
  tls.in_fork = false;
}

// An earlier handler may have made a call, and so have recovered already.
void after_fork_in_child() {
  if (header != nullptr && !is_own_process()) fork_wiped->same_process = false;
  if (!fork_wiped->same_process) recover_from_fork();
}

// There dlopen has brought a second libc, whose threads, keys and forks are not the program's.
bool is_loaded_by_static_executable() {
  if (is_linked_in()) return false;
  const auto has_loader = [](dl_phdr_info* first, std::size_t /*size*/, void* /*unused*/) {
    const auto is_interpreter = [](const Elf64_Phdr& segment) {
      return segment.p_type == PT_INTERP;
    };
    return std::any_of(first->dlpi_phdr, first->dlpi_phdr + first->dlpi_phnum, is_interpreter) ? 1
                                                                                               : -1;
  };
  return dl_iterate_phdr(has_loader, nullptr) != 1;
}

// dlmopen loads a further copy of each library that the new module was linked with. libc lists the
// modules of the caller's namespace, and only the main one begins with the nameless executable.
bool is_in_other_namespace() {
  const auto has_name = [](dl_phdr_info* first, std::size_t /*size*/, void* /*unused*/) {
    return first->dlpi_name[0] != '\0' ? 1 : -1;
  };
  return dl_iterate_phdr(has_name, nullptr) == 1;
}

bool start_recording() {
  remember_stderr();
  // Whoever starts a privileged program must not choose where it writes.
  if (getauxval(AT_SECURE) != 0 || !read_settings()) return false;
  if (is_in_other_namespace()) {
    print_diagnostic(
        {"some code is not recorded: dlmopen has loaded a library that is linked with the "
         "runtime. Build it with the plugin alone, or load it with dlopen."});
    return false;
  }
  if (is_loaded_by_static_executable()) {
    print_diagnostic({"not recording: the executable is fully static. Link it with libarcprof.a."});
    return false;
  }
  on_unnoticed_fork = recover_from_fork;
  if (!map_fork_wiped_page()) {
    print_diagnostic({"not recording: out of memory."});
    return false;
  }
  find_fixed_objects();
  find_first_stack();
  list_first_modules(/*is_at_start=*/false);
  choose_clock();
  {
    const GlobalLock guard;
    if (!create_profile(guard, settings.start_paused)) return false;
    store_timed_names(guard);
    install_sampler(guard, on_sample_signal);
  }
  set_thresholds();
  on_thread_attach = forget_regions;
  prepare_threads();
  prepare_thread_names();
  calibrate();
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  return true;
}

__attribute__((destructor)) void on_exit() { finish_recording(); }

}  // namespace

bool ensure_started() {
  State seen = State::kNew;
  __atomic_load(&state, &seen, __ATOMIC_ACQUIRE);
  State next = State::kStarting;
  if (seen == State::kNew &&
      __atomic_compare_exchange(&state, &seen, &next, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
    seen = start_recording() ? State::kRecording : State::kOff;
    __atomic_store(&state, &seen, __ATOMIC_RELEASE);
  }
  return seen == State::kRecording;
}

bool stays_off() {
  State seen = State::kNew;
  __atomic_load(&state, &seen, __ATOMIC_ACQUIRE);
  return seen == State::kOff;
}

void finish_recording() {
  if (header == nullptr || !fork_wiped->same_process) return;
  const GlobalLock guard;
  if (tls.thread != &unattached) bring_up_to_date(guard, *tls.thread);
  if (settings.sample_hz != 0) reclaim_signal(guard);
  store_clock_pair(guard);
  const format::ClockPair& now = header->latest_clock[header->latest];
  for (Thread* thread = first_thread(guard); thread != nullptr; thread = thread->next) {
    const std::uint64_t cpu_ns = thread_cpu_ns(thread->tid);
    const auto waited =
        static_cast<std::int64_t>(format::steady_ns(*header, now) - cpu_ns - thread->off_cpu_ns);
    if (cpu_ns == 0) thread->flags |= Thread::kEnded;
    if (cpu_ns == 0 || waited <= 0) continue;
    thread->exit_wait_ns = static_cast<std::uint64_t>(waited);
    if (is_runnable(thread->tid)) thread->flags |= Thread::kRunnable;
  }
  refresh_thread_names(guard);
  header->exit_tick = now.ticks;
  header->ending = format::Ending::kExit;
}

void recover_from_fork() {
  fork_wiped->lock = 0;  // for a kernel that did not wipe it
  const GlobalLock guard;
  const bool had_frames = tls.thread != &unattached;
  const Ref forker = tls.thread->self;
  const std::uint64_t current =
      tls.current_at_fork != 0 ? tls.current_at_fork : tls.thread->current;
  const bool was_paused = tls.in_fork ? tls.paused_at_fork : header != nullptr && is_paused();
  tls.current_at_fork = 0;
  tls.in_fork = false;
  fork_wiped->same_process = true;
  clear_intern_table(guard);
  forget_threads(guard);
  forget_arc_tables(guard);
  forget_samples(guard);
  wait_with_perf_events();
  const bool has_profile = header != nullptr && create_profile(guard, was_paused);
  restart_heap_profile(guard);
  restart_latency_budget(guard);
  if (has_profile) store_timed_names(guard);
  restart_lock_profile(guard);
  Thread* thread = has_profile && had_frames ? attach_thread(guard) : nullptr;
  if (thread != nullptr) {
    const Node* node = own_node(guard, *thread, current);
    thread->current = node != nullptr ? handle_of(*node) : current;
  }
  take_over_cells(guard, thread, forker);
}

}  // namespace arcprof::runtime
