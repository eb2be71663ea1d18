#include "runtime/mcount/init.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cerrno>

#include "runtime/base/global_lock.h"

namespace arcprof::runtime {

HookState hook_state = HookState::kNew;

namespace {

const void* volatile own_address = const_cast<const void**>(&own_address);  // once it is relocated
bool constructed = false;
long starter = 0;  // the thread that is starting the runtime
cpu::VectorState arguments;

void note_construction() { constructed = true; }

// Ahead of the program's own, if they share an executable.
[[gnu::used, gnu::section(".init_array.00000")]] void (*constructor)() = note_construction;

// Other libraries' constructors may run before the runtime's. libc's has then set `environ`. A
// static executable has it before it has thread-local storage.
bool is_libc_ready() {
  return constructed ||
         (own_address == &own_address && _r_debug.r_ldbase != 0 && environ != nullptr);
}

void start(void* hook) {
  // dlopen lists a module only when it has relocated it, and the runtime too if it brings that.
  static dl_find_object found;
  if (_dl_find_object(hook, &found) != 0) return;
  const int error = errno;
  HookState state = start_for_mcount();
  errno = error;
  __atomic_store(&hook_state, &state, __ATOMIC_RELEASE);
}

}  // namespace

bool start_from_hook(std::uint64_t hook) {
  if (!is_libc_ready()) return false;
  const SignalsBlocked blocked;
  const long self = sys(SYS_gettid);
  for (long other = 0; !__atomic_compare_exchange_n(&starter, &other, self, false, __ATOMIC_ACQUIRE,
                                                    __ATOMIC_RELAXED);
       other = 0) {
    // The start may call the program's own malloc, and a fork may have left the starter behind.
    if (other == self || sys(SYS_tgkill, sys(SYS_getpid), other, 0) == -ESRCH)
      return are_hooks_on();
    sys(SYS_sched_yield);
  }
  if (hook_state == HookState::kNew)
    cpu::keeping_vector_state(arguments, start, reinterpret_cast<void*>(hook));
  __atomic_store_n(&starter, 0, __ATOMIC_RELEASE);
  return are_hooks_on();
}

}  // namespace arcprof::runtime
