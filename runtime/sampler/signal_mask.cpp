#include "runtime/sampler/signal_mask.h"

#include <ucontext.h>

#include <utility>

#include "runtime/base/settings.h"
#include "runtime/sampler/full_stacks.h"
#include "runtime/sampler/sampler.h"
#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {
namespace {

constexpr SignalSet kOurs = signal_bit(kSampleSignal);
constexpr int kLeastOfAll = 24;  // programs leave out a few, such as those of faults

// A handler's return and siglongjmp change the mask unseen, so this counts only while the rest are
// still blocked.
constinit thread_local bool kept_open = false;
constinit thread_local bool shows_true_mask = false;
bool opened_for_a_thread = false;
bool masking_handler = false;

bool is_nearly_all(SignalSet set) {
  int count = 0;
  for (; set != 0; set &= set - 1) ++count;
  return count >= kLeastOfAll;
}

bool is_ours() {
  return settings.sample_hz != 0 && header != nullptr &&
         (header->flags & format::Header::kSignalTaken) == 0;
}

SignalSet current_mask() {
  SignalSet mask = 0;
  sys(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &mask, sizeof mask);
  return mask;
}

void change_mask(int how) { sys(SYS_rt_sigprocmask, how, &kOurs, nullptr, sizeof kOurs); }

void send_again(const siginfo_t& info) {
  const long process = sys(SYS_getpid);
  if (info.si_code == SI_TKILL) {
    sys(SYS_rt_tgsigqueueinfo, process, sys(SYS_gettid), kSampleSignal, &info);
  } else if (sys(SYS_rt_sigqueueinfo, process, kSampleSignal, &info) != 0) {
    sys(SYS_kill, process, kSampleSignal);  // only the main thread may name another sender
  }
}

}  // namespace

bool is_signal_kept_open() { return kept_open; }

SignalSet keep_signal_open(int how, SignalSet asked) {
  const bool named = (asked & kOurs) != 0;
  if (how != SIG_SETMASK && !(named && (how == SIG_BLOCK || how == SIG_UNBLOCK))) return asked;
  const bool open = named && how != SIG_UNBLOCK && is_nearly_all(asked) && is_ours();
  if (open != kept_open && !is_own_process()) return asked;  // a child of vfork shares the flag
  kept_open = open;
  return kept_open ? asked & ~kOurs : asked;
}

SignalSet as_if_blocked(SignalSet mask) { return is_nearly_all(mask) ? mask | kOurs : mask; }

void unblock_sample_signal() {
  kept_open = is_ours() && is_nearly_all(current_mask());
  if (kept_open) change_mask(SIG_UNBLOCK);
}

// If its creator had the signal kept open, it is open already.
void open_signal_of_new_thread(const GlobalLock& guard) {
  const SignalSet mask = guard.mask_before();
  if (keeps_full_stacks() || !is_ours() || !is_nearly_all(mask) ||
      ((mask & kOurs) == 0 && !read_once(opened_for_a_thread))) {
    return;
  }
  kept_open = opened_for_a_thread = true;
  guard.unblock_afterwards(kSampleSignal);
}

void show_true_mask() {
  if (keeps_full_stacks()) return;
  shows_true_mask = true;
  if (kept_open && is_nearly_all(current_mask())) change_mask(SIG_BLOCK);
}

bool reopen_signal() {
  if (!std::exchange(shows_true_mask, false)) return false;
  const SignalSet mask = current_mask();
  const bool open = (mask & kOurs) != 0 && is_nearly_all(mask) && is_ours();
  if ((open || kept_open) && !is_own_process()) return true;  // a child of vfork shares the flag
  kept_open = open;
  if (open) {
    __atomic_store_n(&opened_for_a_thread, true, __ATOMIC_RELAXED);
    change_mask(SIG_UNBLOCK);
  }
  return true;
}

void close_signal_if_taken() {
  if (!kept_open || is_ours()) return;
  kept_open = false;
  if (is_nearly_all(current_mask())) change_mask(SIG_BLOCK);
}

bool close_signal_unless_all_are_blocked() {
  if (!kept_open || !is_own_process()) return false;
  const SignalSet mask = current_mask();
  // With none left, a handler's return or a jump has restored an earlier mask.
  if (mask == 0 || is_nearly_all(mask)) return false;
  kept_open = false;
  change_mask(SIG_BLOCK);
  return true;
}

void note_masking_handler() { __atomic_store_n(&masking_handler, true, __ATOMIC_RELAXED); }

bool is_masked_by_a_handler() { return read_once(masking_handler); }

bool keep_for_program(const siginfo_t& info, void* context) {
  using Mask [[gnu::may_alias]] = SignalSet;
  Mask& mask = *reinterpret_cast<Mask*>(&static_cast<ucontext_t*>(context)->uc_sigmask);
  if (!kept_open || info.si_code == SI_TIMER || info.si_code == POLL_IN || !is_nearly_all(mask))
    return false;
  mask |= kOurs;
  // First, or the program would find a sample that has just fallen due beside its own signal.
  if (tls.thread != &unattached && fork_wiped->same_process && is_own_process()) {
    const GlobalLock guard;
    tls.thread->was_blocked = true;
    hide_sampler(guard, *tls.thread);
  }
  send_again(info);
  return true;
}

}  // namespace arcprof::runtime
