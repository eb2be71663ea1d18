// The runtime's one lock, which guards every change to shared structures. A function that needs it
// takes a `const GlobalLock&`, so the compiler checks that its caller holds it. The hooks' fast
// paths never take it.
#pragma once

#include <csignal>

#include "runtime/base/system.h"

namespace arcprof::runtime {

// Lives in a page that the kernel clears in a forked child, however the child was made. That frees
// the lock there, and `same_process` tells a hook that a fork has happened.
struct ForkWiped {
  int lock;  // 0 free, 1 held, 2 held and awaited
  bool same_process;
  bool is_never_wiped;  // under qemu-user, which also turns each vfork into a fork
};

extern ForkWiped* fork_wiped;
bool map_fork_wiped_page();

// Tells a guard that it is in the sampler's handler, which runs with all signals blocked.
struct InSampleHandler {};

class SignalsBlocked {
 public:
  SignalsBlocked() { sys(SYS_rt_sigprocmask, SIG_SETMASK, &kAll, &before_, sizeof kAll); }
  explicit SignalsBlocked(InSampleHandler /*unused*/) : before_(kAll) {}
  ~SignalsBlocked() {
    if (before_ != kAll) sys(SYS_rt_sigprocmask, SIG_SETMASK, &before_, nullptr, sizeof before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

  [[nodiscard]] bool was_blocked(int signal) const { return (before_ & signal_bit(signal)) != 0; }
  [[nodiscard]] SignalSet mask_before() const { return before_; }
  void unblock_afterwards(int signal) const { before_ &= ~signal_bit(signal); }

 private:
  static constexpr SignalSet kAll = ~SignalSet{0};  // no real mask, which never holds SIGKILL
  mutable SignalSet before_ = 0;
};

// Returns whether the signal, which must be blocked, was pending.
bool take_pending_signal(int signal, siginfo_t* info);

// Signals are blocked while the lock is held, so a handler that makes calls can never wait for it.
class GlobalLock : public SignalsBlocked {
 public:
  GlobalLock() { acquire(); }
  explicit GlobalLock(InSampleHandler tag) : SignalsBlocked(tag) { acquire(); }
  ~GlobalLock();
  GlobalLock(const GlobalLock&) = delete;
  GlobalLock& operator=(const GlobalLock&) = delete;

 private:
  static void acquire();
};

}  // namespace arcprof::runtime
