#include "runtime/base/global_lock.h"

#include <linux/futex.h>

#include <ctime>

namespace arcprof::runtime {

ForkWiped* fork_wiped = nullptr;

bool map_fork_wiped_page() {
  fork_wiped = static_cast<ForkWiped*>(map_private(cpu::kPageSize));
  if (fork_wiped == nullptr) return false;
  sys(SYS_madvise, fork_wiped, cpu::kPageSize, MADV_WIPEONFORK);
  // No kernel accepts this advice. An emulator that does ignores all advice.
  fork_wiped->is_never_wiped =
      cpu::kIsOftenEmulated && sys(SYS_madvise, fork_wiped, cpu::kPageSize, -1) == 0;
  fork_wiped->same_process = true;
  return true;
}

bool take_pending_signal(int signal, siginfo_t* info) {
  const SignalSet set = signal_bit(signal);
  const timespec no_wait{};
  return sys(SYS_rt_sigtimedwait, &set, info, &no_wait, sizeof set) == signal;
}

void GlobalLock::acquire() {
  int* lock = &fork_wiped->lock;
  int free = 0;
  if (__atomic_compare_exchange_n(lock, &free, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
    return;
  while (__atomic_exchange_n(lock, 2, __ATOMIC_ACQUIRE) != 0) {
    sys(SYS_futex, lock, FUTEX_WAIT_PRIVATE, 2, nullptr);
  }
}

GlobalLock::~GlobalLock() {
  int* lock = &fork_wiped->lock;
  if (__atomic_exchange_n(lock, 0, __ATOMIC_RELEASE) == 2)
    sys(SYS_futex, lock, FUTEX_WAKE_PRIVATE, 1);
}

}  // namespace arcprof::runtime
