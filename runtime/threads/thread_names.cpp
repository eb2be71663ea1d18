#include "runtime/threads/thread_names.h"

#include <pthread.h>
#include <sys/prctl.h>

#include "runtime/base/process_info.h"
#include "runtime/threads/thread.h"

namespace arcprof::runtime {
namespace {

std::uint64_t pthread_offset = 0;  // from a thread's thread pointer to its pthread_t
bool was_filtered = false;

bool is_filtered() { return sys(SYS_prctl, PR_GET_SECCOMP) > 0; }

}  // namespace

void prepare_thread_names() {
  pthread_offset = pthread_self() - cpu::thread_pointer();
  was_filtered = is_filtered();
}

void note_thread_name(const GlobalLock& guard, Thread& caller, std::uint64_t named) {
  if (named == 0 || named == caller.thread_pointer + pthread_offset) {
    sys(SYS_prctl, PR_GET_NAME, caller.name);
    return;
  }
  // The newest comes first, before any ended thread that had the same pthread_t.
  Thread* thread = first_thread(guard);
  while (thread != nullptr && thread->thread_pointer + pthread_offset != named)
    thread = thread->next;
  if (thread != nullptr) read_thread_name(*thread);
}

void refresh_thread_names(const GlobalLock& guard) {
  // A sandbox that the program has set up may answer the opening of a file by killing it.
  if (!was_filtered && is_filtered()) return;
  for (Thread* thread = first_thread(guard); thread != nullptr; thread = thread->next) {
    if (thread != tls.thread) read_thread_name(*thread);
  }
}

}  // namespace arcprof::runtime
