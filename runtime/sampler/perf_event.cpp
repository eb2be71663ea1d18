#include "runtime/sampler/perf_event.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/prctl.h>

namespace arcprof::runtime {

bool open_perf_event(const GlobalLock& /*guard*/, Thread& thread, int signal,
                     std::uint64_t period_ns) {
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
  const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(thread.tid)};
  long page = -1;
  if (sys(SYS_fcntl, file, F_SETOWN_EX, &owner) == 0 &&
      sys(SYS_fcntl, file, F_SETSIG, signal) == 0 && sys(SYS_fcntl, file, F_SETFL, O_ASYNC) == 0) {
    page = sys(SYS_mmap, thread.perf_page, cpu::page_size(), PROT_READ,
               thread.perf_page != nullptr ? MAP_SHARED | MAP_FIXED : MAP_SHARED, file, 0);
    if (page < 0) stop_perf_event(thread);  // the old page may be gone
  }
  sys(SYS_close, file);
  if (page < 0) return false;
  thread.perf_page = reinterpret_cast<void*>(page);
  thread.switches = &static_cast<const perf_event_mmap_page*>(thread.perf_page)->lock;
  thread.switches_seen = read_once(*thread.switches) - 1;
  return true;
}

void stop_perf_event(Thread& thread) {
  thread.switches = nullptr;
  if (thread.perf_page == nullptr) return;
  sys(SYS_mmap, thread.perf_page, cpu::page_size(), PROT_READ,
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

void release_perf_event(Thread& thread) {
  if (thread.perf_page != nullptr) sys(SYS_munmap, thread.perf_page, cpu::page_size());
  thread.perf_page = nullptr;
  thread.switches = nullptr;
}

}  // namespace arcprof::runtime
