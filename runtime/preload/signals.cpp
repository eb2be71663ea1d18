// Keeps the sampler's signal from a plain program, as the pass's hooks do for a rebuilt one.
#include <csignal>

#include "runtime/preload/hooks.h"
#include "runtime/preload/next.h"
#include "runtime/sampler/sampler.h"

namespace arcprof::preload {
namespace {

using abi::LibraryCall;
using ChangeMask = int(int, const sigset_t*, sigset_t*);
using SetHandler = sighandler_t(int, sighandler_t);

constexpr runtime::SignalSet kSampleBit = runtime::signal_bit(runtime::kSampleSignal);

constinit Next<ChangeMask> next_sigprocmask("sigprocmask");
constinit Next<ChangeMask> next_pthread_sigmask("pthread_sigmask");
constinit Next<int(int, const struct sigaction*, struct sigaction*)> next_sigaction("sigaction");
constinit Next<SetHandler> next_signal("signal");
constinit Next<SetHandler> next_sysv_signal("__sysv_signal");
constinit Next<SetHandler> next_sigset("sigset");
constinit Next<int(const stack_t*, stack_t*)> next_sigaltstack("sigaltstack");

[[gnu::constructor]] void find_next_functions() {
  next_sigprocmask.find();
  next_pthread_sigmask.find();
  next_sigaction.find();
  next_signal.find();
  next_sysv_signal.find();
  next_sigset.find();
  next_sigaltstack.find();
}

int change_mask(ChangeMask* change, int how, const sigset_t* asked, sigset_t* old) {
  const bool was_kept_open = hooks->is_signal_kept_open();
  sigset_t applied{};
  if (asked != nullptr) applied.__val[0] = hooks->set_to_apply(how, asked->__val[0]);
  const int error = change(how, asked != nullptr ? &applied : nullptr, old);
  if (error != 0) return error;
  if (old != nullptr && was_kept_open) old->__val[0] = hooks->as_if_blocked(old->__val[0]);
  if (asked != nullptr) hooks->mask_changed(how, applied.__val[0]);
  return 0;
}

// The program finds the action that it expects, and its own handler never sees a sample.
template <typename Call>
auto without_sampler(int signal, Call call) {
  if (signal != runtime::kSampleSignal) return call();
  hooks->library_call(LibraryCall::kSignalAction, signal);
  const auto result = call();
  hooks->library_call(LibraryCall::kSignalsChanged, signal);
  return result;
}

}  // namespace
}  // namespace arcprof::preload

using namespace arcprof::preload;

ARCPROF_EXPORT int sigprocmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  return change_mask(next_sigprocmask.find(), how, set, old);
}

ARCPROF_EXPORT int pthread_sigmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  return change_mask(next_pthread_sigmask.find(), how, set, old);
}

ARCPROF_EXPORT int sigaction(int signal, const struct sigaction* action,
                             struct sigaction* old) noexcept {
  if (action != nullptr && (action->sa_mask.__val[0] & kSampleBit) != 0)
    hooks->note_masking_handler();
  return without_sampler(signal, [&] { return next_sigaction.find()(signal, action, old); });
}

ARCPROF_EXPORT sighandler_t signal(int signal, sighandler_t handler) noexcept {
  return without_sampler(signal, [&] { return next_signal.find()(signal, handler); });
}

// What `signal` stands for in strict ISO C.
ARCPROF_EXPORT sighandler_t __sysv_signal(int signal, sighandler_t handler) noexcept {
  return without_sampler(signal, [&] { return next_sysv_signal.find()(signal, handler); });
}

ARCPROF_EXPORT sighandler_t sysv_signal(int signal, sighandler_t handler) noexcept {
  return __sysv_signal(signal, handler);
}

ARCPROF_EXPORT sighandler_t bsd_signal(int number, sighandler_t handler) noexcept {
  return signal(number, handler);
}

ARCPROF_EXPORT sighandler_t sigset(int signal, sighandler_t handler) noexcept {
  return without_sampler(signal, [&] { return next_sigset.find()(signal, handler); });
}

ARCPROF_EXPORT int sigaltstack(const stack_t* stack, stack_t* old) noexcept {
  const int error = next_sigaltstack.find()(stack, old);
  if (error != 0 || stack == nullptr) return error;
  // Sanitizers unmap the stack that they take away. One who only asks is told of ours, and so uses
  // it rather than a small one.
  if (old != nullptr && hooks->is_our_signal_stack(old->ss_sp)) *old = {nullptr, SS_DISABLE, 0};
  hooks->library_call(LibraryCall::kSignalsChanged, 0);
  return 0;
}
