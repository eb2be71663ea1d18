#include "runtime/locks/lock_profile.h"

#include <algorithm>

#include "runtime/base/text.h"
#include "runtime/hooks/stale_frames.h"
#include "runtime/locks/lock_names.h"
#include "runtime/locks/memory_changes.h"
#include "runtime/locks/places.h"
#include "runtime/storage/baseline.h"
#include "runtime/threads/current_context.h"

namespace arcprof::runtime {

// What a thread's last call with the same lock, context, return address and stack pointer found, in
// the same memory_epoch.
struct LockShortcut {
  std::uint64_t key;
  LockEntry* entry;
  Ref marked_place;  // none if it has no marks
  std::uint32_t marks_hash;
  Ref name;
  Ref use;

  [[nodiscard]] bool still_leads(const CallRegisters& call) const {
    return read_once(entry->name) == name &&
           (marked_place == 0 ||
            hash_at_marks(at<format::LockPlace>(marked_place), call) == marks_hash);
  }
};

namespace {

using format::Locking;
using format::LockKind;
using format::LockPlace;
using format::LockUse;

constexpr std::uint64_t kShortHoldNs = 5'000;  // a waiter would hardly have gone to sleep
// One such hold must not stand for many, and shows that its use has turned slow.
constexpr std::uint64_t kLongHoldNs = 200'000;
constexpr std::uint32_t kShortHoldsBeforeSampling = 2048;
constexpr std::uint32_t kHoldsForASample = 64;
constexpr int kShortcutBits = 9;
constexpr std::uint64_t kShortcuts = 1 << kShortcutBits;

bool wants_locks = false;
Locking* locking = nullptr;  // null while locks are not recorded
std::uint64_t short_hold_ticks = 0;
std::uint64_t long_hold_ticks = 0;

void add_locking_record(const GlobalLock& guard) {
  Locking* record = header != nullptr ? allocate<Locking>(guard) : nullptr;
  if (record != nullptr) publish(guard);
  __atomic_store_n(&locking, record, __ATOMIC_RELEASE);
}

[[gnu::noinline]] void note_lock_flaw(std::uint32_t flag) {
  Locking* record = read_once(locking);
  if (record == nullptr || (read_once(record->flags) & flag) != 0) return;
  __atomic_fetch_or(&record->flags, flag, __ATOMIC_RELAXED);
  if (flag == Locking::kStopped) __atomic_store_n(&locking, nullptr, __ATOMIC_RELAXED);
}

// Null if this call is not to be recorded.
Thread* thread_of(Locker& locker, const Locker::InUse& in_use) {
  if (in_use.has_interrupted()) [[unlikely]] {
    if (fork_wiped->same_process) note_lock_flaw(Locking::kMissedCalls);
    return nullptr;
  }
  Thread* thread = find_thread();
  if (thread == nullptr || read_once(locking) == nullptr) return nullptr;
  if (locker.thread != thread->self) [[unlikely]] {
    locker.thread = thread->self;
    locker.count = 0;
  }
  return thread;
}

LockEntry* entry_for(std::uint64_t address, LockKind kind) {
  const std::uint64_t key = lock_key(address, kind);
  LockEntry* entry = find_lock_entry(key);
  if (entry == nullptr) [[unlikely]]
    entry = add_lock_entry(key);
  if (entry == nullptr) note_lock_flaw(Locking::kTooManyLocks);
  return entry;
}

// The products do not wait for each other, as those of mix() would.
std::uint64_t shortcut_key(const Thread& thread, Handle current, std::uint64_t address,
                           LockKind kind, const CallRegisters& call) {
  return lock_key(address, kind) * 0x9e3779b97f4a7c15 + call.return_address * 0xbf58476d1ce4e5b9 +
         call.stack_pointer * 0x94d049bb133111eb + current * 0xd6e8feb86659fd93 +
         ((std::uint64_t{thread.pooled} << 40) + read_once(memory_epoch)) * 0xff51afd7ed558ccd;
}

// A key may be in either of two, so that two busy ones do not push each other out.
LockShortcut* shortcut_pair(const Thread& thread, std::uint64_t key) {
  return &thread.lock_shortcuts[(key >> (64 - kShortcutBits + 1)) * 2];
}

bool follow_shortcut(const Thread& thread, LockHold& hold, std::uint64_t key,
                     const CallRegisters& call) {
  if (thread.lock_shortcuts == nullptr) return false;
  const LockShortcut* shortcut = shortcut_pair(thread, key);
  if (shortcut->key != key) ++shortcut;
  if (shortcut->key != key || !shortcut->still_leads(call)) return false;
  hold.entry = shortcut->entry;
  hold.use = &at<LockUse>(shortcut->use);
  hold.seen = shortcut->entry->mutex.waiting.state();
  return true;
}

[[gnu::noinline]] bool look_up_hold(Thread& thread, LockHold& hold, std::uint64_t address,
                                    LockKind kind, const CallRegisters& call, std::uint64_t key) {
  hold.entry = entry_for(address, kind);
  LockPlace* place = find_place(thread, kind, call);
  const Ref name = place != nullptr ? name_lock(hold.entry, kind, *place) : 0;
  hold.use = name != 0 ? find_use(*place, name) : nullptr;
  if (hold.use == nullptr) {
    note_lock_flaw(Locking::kStopped);
    return false;
  }
  // Many threads take hardly any lock.
  if (thread.lock_shortcuts == nullptr && hold.use->acquisitions >= kShortcuts)
    thread.lock_shortcuts =
        static_cast<LockShortcut*>(map_private(kShortcuts * sizeof(LockShortcut)));
  if (thread.lock_shortcuts != nullptr && hold.entry != nullptr) {
    LockShortcut* pair = shortcut_pair(thread, key);
    if (pair[0].key != key) pair[1] = pair[0];
    pair[0] = {
        key,  hold.entry,      place->marks != 0 ? ref_of(place) : 0, hash_at_marks(*place, call),
        name, ref_of(hold.use)};
  }
  if (hold.entry != nullptr) hold.seen = hold.entry->mutex.waiting.state();
  return true;
}

[[gnu::noinline, gnu::flatten]] bool prepare_any_hold(Locker& locker, LockHold& hold,
                                                      std::uint64_t address, LockKind kind,
                                                      const CallRegisters& call) {
  const Locker::InUse in_use(locker);
  Thread* thread = thread_of(locker, in_use);
  if (thread == nullptr) return false;
  const Handle current = close_stale_frames(*thread, call.stack_pointer, call.return_address);
  const std::uint64_t key = shortcut_key(*thread, current, address, kind, call);
  return follow_shortcut(*thread, hold, key, call) ||
         look_up_hold(*thread, hold, address, kind, call, key);
}

// Whether thread_of() and close_stale_frames() would have nothing to do.
bool is_in_order(const Thread& thread, const Locker& locker) {
  return fork_wiped->same_process && !(cpu::kIsOftenEmulated && fork_wiped->is_never_wiped) &&
         locker.thread == thread.self && !locker.is_busy && read_once(locking) != nullptr &&
         !thread.tracks_fibers && read_once(close_mcount_frames) == nullptr;
}

// What lies before a reset or a start is not part of the window.
std::uint64_t ticks_in_window(std::uint64_t since, std::uint64_t now) {
  return format::excess(now, std::max(since, paused_since()));
}

void add_blame(LockUse& use, std::uint64_t ticks) {
  __atomic_fetch_add(&use.blame_ticks, ticks, __ATOMIC_RELAXED);
}

// Null if the thread does not hold the lock.
LockHold* innermost_hold(Locker& locker, std::uint64_t address) {
  for (std::uint32_t index = locker.count; index-- != 0;) {
    if (locker.holds[index].entry->address() == address) return &locker.holds[index];
  }
  return nullptr;
}

void remove_hold(Locker& locker, LockHold* hold) {
  for (const LockHold* last = &locker.holds[--locker.count]; hold != last; ++hold) {
    hold[0] = hold[1];
    compiler_barrier();  // or the loop might become a call of memmove
  }
}

std::uint32_t choose_weight(Locker& locker, LockUse& use) {
  if (use.short_holds < kShortHoldsBeforeSampling) return 1;
  if (use.countdown-- != 0) return 0;
  locker.random = locker.random * 1664525 + 1013904223;
  use.countdown = (locker.random >> 16) % (2 * kHoldsForASample - 1);
  return kHoldsForASample;
}

void begin_hold(Locker& locker, const LockHold& given, bool may_nest) {
  if (given.entry == nullptr) return;
  LockHold* earlier = innermost_hold(locker, given.entry->address());
  const bool is_nested = earlier != nullptr && may_nest;
  // Some other thread must have released an earlier one that cannot nest.
  if ((earlier != nullptr && !may_nest) || locker.count == Locker::kMostHolds) [[unlikely]] {
    remove_hold(locker, earlier != nullptr && !may_nest ? earlier : locker.holds);
    note_lock_flaw(Locking::kLostHolds);
  }
  const std::uint32_t weight = is_nested ? 0 : choose_weight(locker, *given.use);
  locker.holds[locker.count++] = {
      given.entry, given.use, given.seen, weight != 0 ? read_clock() : 0, weight, is_nested};
}

// Returns about how long the hold has lasted since a new waiter came.
std::uint64_t take_blame(const LockHold& hold, std::uint64_t now) {
  auto& mutex = hold.entry->mutex;
  const Waiting::State state = mutex.waiting.state();
  // Of those who waited before, an untimed hold takes nothing: it is short.
  const std::uint64_t ticks =
      mutex.waiting.claim(now, hold.seen.owed(hold.weight != 0 ? hold.since : now));
  if (ticks != 0) add_blame(*hold.use, ticks);
  if (state.waiters() > hold.seen.waiters() || ticks > short_hold_ticks)
    __atomic_store_n(&mutex.culprit, ref_of(hold.use), __ATOMIC_RELAXED);
  const std::int64_t of_newcomers = state.owed(now) - hold.seen.owed(now);
  return of_newcomers > 0 && state.waiters() != 0
             ? static_cast<std::uint64_t>(of_newcomers) / state.waiters()
             : 0;
}

// The part of a hold in which others have waited is known even if it is not timed. So only the rest
// is estimated.
[[gnu::noinline]] void measure_hold(const LockHold& hold, bool has_waiters) {
  const std::uint64_t now = read_clock();
  LockUse& use = *hold.use;
  const std::uint64_t awaited = has_waiters ? take_blame(hold, now) : 0;
  const std::uint64_t ticks = hold.weight != 0 ? format::excess(now, hold.since) : awaited;
  if (ticks > long_hold_ticks) {
    use.held_ticks += ticks_in_window(now - ticks, now);
    if (format::excess(ticks, awaited) > long_hold_ticks) use.short_holds = use.countdown = 0;
  } else {
    use.held_ticks += std::min(ticks, awaited) + format::excess(ticks, awaited) * hold.weight;
  }
  if (hold.weight == 1 && ticks < short_hold_ticks) use.short_holds += 1;
  if (hold.weight != 1) use.sampled_holds += 1;
}

void end_hold(Thread& thread, Locker& locker, LockHold& hold, const CallRegisters& call) {
  if (!hold.is_nested) {
    const std::uint64_t word = hold.entry->mutex.waiting.state().word;
    if (hold.weight != 0 || word != hold.seen.word) measure_hold(hold, word != 0);
  }
  // A use's first holds are timed, unless they are nested.
  if (hold.weight == 1 || hold.is_nested) {
    auto& place = at<LockPlace>(hold.use->place);
    if (!place.was_released) note_first_release(thread, place, call);
  }
  remove_hold(locker, &hold);
}

}  // namespace

bool start_lock_profile() {
  wants_locks = make_lock_table();
  short_hold_ticks = ticks_in(kShortHoldNs);
  long_hold_ticks = ticks_in(kLongHoldNs);
  add_locking_record(GlobalLock());
  if (!wants_locks) note_lock_flaw(Locking::kStopped);
  return locking != nullptr;
}

// The usual case makes no call, and so has few registers to save.
[[gnu::flatten]] bool prepare_hold(Locker& locker, LockHold& hold, std::uint64_t address,
                                   LockKind kind, const CallRegisters& call) {
  if (const Thread& thread = *tls.thread; is_in_order(thread, locker)) [[likely]] {
    const Locker::InUse in_use(locker);
    const std::uint64_t key = shortcut_key(thread, read_once(thread.current), address, kind, call);
    if (follow_shortcut(thread, hold, key, call)) [[likely]]
      return true;
  }
  return prepare_any_hold(locker, hold, address, kind, call);
}

void begin_lock_wait(LockHold& hold, std::uint32_t owner) {
  hold.since = read_clock();
  hold.use->owner = owner;
  hold.use->waiting_since = hold.since;
  if (hold.entry == nullptr) return;
  auto& mutex = hold.entry->mutex;
  // If this holder is never seen to release the lock, an earlier one is not to blame.
  if (mutex.waiting.state().waiters() == 0) __atomic_store_n(&mutex.culprit, 0, __ATOMIC_RELAXED);
  mutex.waiting.arrive(hold.since);
  __atomic_fetch_add(&mutex.arrivals, 1, __ATOMIC_RELAXED);
}

void end_lock_wait(LockHold& hold, WaitEnding ending) {
  const std::uint64_t now = read_clock();
  hold.use->waiting_since = 0;
  hold.use->contended += ending == WaitEnding::kSuccess ? 1 : 0;
  hold.use->waited_ticks += ticks_in_window(hold.since, now);
  if (hold.entry == nullptr) return;
  auto& mutex = hold.entry->mutex;
  mutex.waiting.depart(now);
  if (ending != WaitEnding::kSuccess) return;  // the holder has yet to claim it
  const std::uint64_t rest = mutex.waiting.claim(now);
  if (const Ref culprit = read_once(mutex.culprit); culprit != 0) {
    add_blame(at<LockUse>(culprit), rest);
  } else {
    __atomic_fetch_add(&mutex.orphaned_ticks, rest, __ATOMIC_RELAXED);
  }
  hold.seen = mutex.waiting.state();
}

[[gnu::flatten]] void take_lock(Locker& locker, LockHold& hold, bool may_nest) {
  const Locker::InUse in_use(locker);
  hold.use->acquisitions += 1;
  begin_hold(locker, hold, may_nest);
}

[[gnu::flatten]] LockRelease release_lock(Locker& locker, std::uint64_t address,
                                          const CallRegisters& call) {
  const Locker::InUse in_use(locker);
  Thread* thread = thread_of(locker, in_use);
  LockHold* hold = thread != nullptr ? innermost_hold(locker, address) : nullptr;
  if (hold == nullptr) return {};
  const auto& mutex = hold->entry->mutex;
  const std::uint32_t arrivals = __atomic_load_n(&mutex.arrivals, __ATOMIC_ACQUIRE);
  const bool is_alone = mutex.waiting.state().waiters() == 0 && !hold->is_nested;
  const LockRelease release{is_alone ? hold->entry : nullptr, hold->use, arrivals};
  end_hold(*thread, locker, *hold, call);
  return release;
}

void answer_missed_waiter(const LockRelease& release) {
  auto& mutex = release.entry->mutex;
  Ref none = 0;
  __atomic_compare_exchange_n(&mutex.culprit, &none, ref_of(release.use), false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  add_blame(*release.use, __atomic_exchange_n(&mutex.orphaned_ticks, 0, __ATOMIC_RELAXED));
}

bool begin_condition_wait(Locker& locker, ConditionWait& wait, std::uint64_t condition,
                          std::uint64_t mutex, const CallRegisters& call) {
  const Locker::InUse in_use(locker);
  Thread* thread = thread_of(locker, in_use);
  if (thread == nullptr) return false;
  wait.entry = entry_for(condition, LockKind::kCondition);
  wait.place = find_place(*thread, LockKind::kCondition, call);
  wait.name = wait.place != nullptr ? name_lock(wait.entry, LockKind::kCondition, *wait.place) : 0;
  if (wait.name == 0) {
    note_lock_flaw(Locking::kStopped);
    return false;
  }
  wait.of_mutex.use = nullptr;
  if (LockHold* hold = innermost_hold(locker, mutex); hold != nullptr && !hold->is_nested) {
    wait.of_mutex = *hold;
    end_hold(*thread, locker, *hold, call);
  }
  if (wait.entry != nullptr) wait.first_signal = wait.entry->wakers.begin_wait();
  wait.since = read_clock();
  return true;
}

// The hold that goes on is still that of the place which took the mutex.
void end_condition_wait(Locker& locker, ConditionWait& wait, WaitEnding ending) {
  const std::uint64_t now = read_clock();
  const Locker::InUse in_use(locker);
  if (thread_of(locker, in_use) == nullptr || is_inherited(wait.name)) return;
  if (wait.of_mutex.use != nullptr) {
    wait.of_mutex.seen = wait.of_mutex.entry->mutex.waiting.state();
    begin_hold(locker, wait.of_mutex, /*may_nest=*/false);
  }
  Ref waker = 0;
  if (wait.entry != nullptr && ending == WaitEnding::kSuccess) {
    waker = wait.entry->wakers.end_wait(wait.first_signal);
  } else if (wait.entry != nullptr) {
    wait.entry->wakers.give_up();
  }
  if (ending == WaitEnding::kError) return;
  LockUse* use = find_use(*wait.place, wait.name, waker,
                          ending == WaitEnding::kTimeout ? LockUse::kTimedOut : 0);
  if (use == nullptr) return note_lock_flaw(Locking::kStopped);
  use->acquisitions += 1;
  use->waited_ticks += ticks_in_window(wait.since, now);
}

void note_signal(Locker& locker, std::uint64_t condition, bool is_broadcast,
                 const CallRegisters& call) {
  const Locker::InUse in_use(locker);
  Thread* thread = thread_of(locker, in_use);
  if (thread == nullptr) return;
  LockEntry* entry = find_lock_entry(lock_key(condition, LockKind::kCondition));
  if (entry == nullptr || !entry->wakers.has_sleepers()) return;
  if (const LockPlace* place = find_place(*thread, LockKind::kCondition, call))
    entry->wakers.signal(ref_of(place), is_broadcast);
}

void note_destruction(std::uint64_t address, LockKind kind) {
  if (read_once(locking) == nullptr) return;
  if (LockEntry* entry = find_lock_entry(lock_key(address, kind))) forget_name(*entry);
}

void restart_lock_profile(const GlobalLock& guard) {
  if (!wants_locks) return;
  clear_lock_table();
  note_unload();  // the parent's objects are not the child's
  forget_places(guard);
  forget_variables(guard);
  add_locking_record(guard);
}

}  // namespace arcprof::runtime
