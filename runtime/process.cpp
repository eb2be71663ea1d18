#include "runtime/process.h"

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include <algorithm>

#include "runtime/complaint.h"
#include "runtime/map.h"
#include "runtime/objects.h"
#include "runtime/sample_store.h"
#include "runtime/sampler.h"
#include "runtime/settings.h"
#include "runtime/thread.h"
#include "runtime/timing.h"
#include "runtime/tree.h"

namespace arcprof::runtime {
namespace {

bool started = false;
bool recording = false;

void on_sample_signal(int /*signal*/, siginfo_t* info, void* context) {
  if (tls.thread == &unattached || !fork_wiped->same_process) return;
  Thread& thread = *tls.thread;
  const auto& interrupted = *static_cast<const ucontext_t*>(context);
  // The system call may have waited for a lock, and the hook that is about to run can tell whose
  // wait that was. Not twice in a row, or code that lives in system calls would never be charged.
  thread.left_to_hook = !thread.left_to_hook && cpu::has_left_kernel(interrupted);
  if (thread.left_to_hook) {
    const Exclusive guard;
    if (const std::uint64_t weight_ns =
            accept_sample(guard, thread, *info, thread_cpu_ns(thread.tid))) {
      store_sample(guard, node_to_charge(guard, thread), interrupted, weight_ns);
    }
    return;
  }
  const Interval interval = end_interval(thread);
  const CpuTime time = compare_clocks(thread);
  const Exclusive guard;
  const Thread::Source source = thread.source;
  const std::uint64_t weight_ns = accept_sample(guard, thread, *info, time.used_ns);
  Node* node = &node_to_charge(guard, thread);
  // Charging here means that a killed process loses two periods at most.
  cpu::add(node->ticks, interval.ticks);
  charge_wait(thread, *node, time);
  if (weight_ns != 0) store_sample(guard, *node, interrupted, weight_ns);
  if (is_clock_pair_stale(interval.end)) {
    store_clock_pair(guard);
    sys(SYS_prctl, PR_GET_NAME, thread.name);
  }
  end_overhead(thread, thread.source == source ? node : nullptr);  // opening a perf event blocks
}

// Measures what timing a call costs, on a tree that readers drop.
void calibrate() {
  static struct {
    abi::Descriptor descriptor;
    char name[1];
  } probe{{0, sizeof(abi::Descriptor), sizeof(abi::Descriptor), 0, 0}, ""};
  const SignalsBlocked blocked;
  {
    const Exclusive guard;
    Thread* thread = make_thread(guard);
    if (thread == nullptr) return;
    thread->flags = Thread::kCalibration;
    thread->timer = -1;
    thread->last_tick = read_clock();
    tls.thread = thread;
  }
  constexpr std::uint64_t kCalls = 32;
  std::uint64_t best = ~std::uint64_t{0};
  for (int round = 0; round < 6; ++round) {
    const std::uint64_t start = read_clock();
    for (std::uint64_t call = 0; call < kCalls; ++call) cpu::call_hooks(probe.descriptor);
    best = std::min(best, read_clock() - start);
  }
  header->interval_cost = best * 256 / (2 * kCalls);
  tls.thread = &unattached;
}

void before_fork() { tls.current_at_fork = tls.thread->current; }

void after_fork_in_parent() { tls.current_at_fork = 0; }

// An earlier handler may have made a call, and so have recovered already.
void after_fork_in_child() {
  if (header != nullptr && !is_own_process()) fork_wiped->same_process = false;
  if (!fork_wiped->same_process) recover_from_fork();
}

// There dlopen has brought a second libc, whose threads, keys and forks are not the program's.
bool is_in_static_executable() {
  const auto has_loader = [](dl_phdr_info* first, std::size_t /*size*/, void* /*unused*/) {
    const auto is_interpreter = [](const Elf64_Phdr& segment) {
      return segment.p_type == PT_INTERP;
    };
    return std::any_of(first->dlpi_phdr, first->dlpi_phdr + first->dlpi_phnum, is_interpreter) ? 1
                                                                                               : -1;
  };
  return dl_iterate_phdr(has_loader, nullptr) != 1;
}

bool start_recording() {
  remember_stderr();
  // Whoever starts a privileged program must not choose where it writes.
  if (getauxval(AT_SECURE) != 0 || !read_settings()) return false;
  if (is_in_static_executable()) {
    complain({"not recording: the executable is fully static. Link it without -static."});
    return false;
  }
  if (!map_fork_wiped_page()) {
    complain({"not recording: out of memory."});
    return false;
  }
  find_fixed_objects();
  choose_clock();
  {
    const Exclusive guard;
    if (!create_profile(guard)) return false;
    install_sampler(guard, on_sample_signal);
  }
  set_thresholds();
  prepare_threads();
  calibrate();
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  return true;
}

void fill(abi::Link& link, std::uint32_t version) {
  if (version != abi::kVersion) {
    complain(
        {"some code is not recorded: it was compiled with another release of arcprof than the "
         "runtime's. Rebuild it, or set ARCPROF_RUNTIME to its own libarcprof.so."});
    return;
  }
  if (link.tls_offset != 0) return;
  link.enter = arcprof_enter_hook;
  link.leave = arcprof_leave_hook;
  link.resume = arcprof_resume_hook;
  link.site = arcprof_site_hook;
  const auto offset = static_cast<std::int64_t>(address_of(&tls.thread) - cpu::thread_pointer());
  __atomic_store_n(&link.tls_offset, offset, __ATOMIC_RELEASE);
}

// One library's constructor may call into another whose own constructor has not run yet.
int fill_links_of(dl_phdr_info* module, std::size_t /*size*/, void* /*unused*/) {
  for_each_note(module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum, abi::kNoteName,
                [](std::uint32_t version, const char* content, std::uint32_t size) {
                  if (size < sizeof(std::int32_t)) return;
                  const char* link = content + *reinterpret_cast<const std::int32_t*>(content);
                  fill(*reinterpret_cast<abi::Link*>(address_of(link)), version);
                });
  return 0;
}

// Later calls, from destructors or other threads, are still recorded.
__attribute__((destructor)) void on_exit() {
  if (header == nullptr || !fork_wiped->same_process) return;
  const Exclusive guard;
  if (tls.thread != &unattached) bring_up_to_date(guard, *tls.thread);
  if (settings.sample_hz != 0) reclaim_signal(guard);
  store_clock_pair(guard);
  const format::ClockPair& now = header->latest_clock[header->latest];
  for (Thread* thread = first_thread(guard); thread != nullptr; thread = thread->next) {
    const std::uint64_t cpu_ns = thread_cpu_ns(thread->tid);
    const auto waited = static_cast<std::int64_t>(now.monotonic_ns - cpu_ns - thread->off_cpu_ns);
    if (cpu_ns == 0) thread->flags |= Thread::kEnded;
    if (cpu_ns != 0 && waited > 0) thread->exit_wait_ns = static_cast<std::uint64_t>(waited);
  }
  header->exit_tick = now.ticks;
  header->ending = format::Ending::kExit;
}

}  // namespace

void recover_from_fork() {
  fork_wiped->lock = 0;  // for a kernel that did not wipe it
  const Exclusive guard;
  const bool had_frames = tls.thread != &unattached;
  const std::uint64_t current =
      tls.current_at_fork != 0 ? tls.current_at_fork : tls.thread->current;
  tls.current_at_fork = 0;
  fork_wiped->same_process = true;
  forget_everything(guard);
  forget_threads(guard);
  forget_samples(guard);
  if (header == nullptr || !create_profile(guard) || !had_frames) return;
  if (Thread* thread = attach_thread(guard)) {
    const Node* node = own_node(guard, *thread, current);
    thread->current = node != nullptr ? handle_of(*node) : current;
  }
}

}  // namespace arcprof::runtime

// Constructors run one at a time, under the loader's lock.
extern "C" __attribute__((visibility("default"))) void arcprof_attach(arcprof::abi::Link* link,
                                                                      std::uint32_t version) {
  using namespace arcprof::runtime;
  if (!started) {
    started = true;
    recording = start_recording();
  }
  if (!recording) return;
  dl_iterate_phdr(fill_links_of, nullptr);
  fill(*link, version);  // a linker script may have dropped its note
}
