// lib/arcprof/locks.so, which `arcprof record --locks` preloads. Each wrapper passes its call on,
// and tells the runtime what came of it (runtime/locks/lock_profile.h).
//
// To learn whether a lock is contended, a wrapper first tries it, but only where that is sure to do
// what the call itself would. Otherwise it looks at the lock, and makes just the program's call.
// Nothing is held across a call, which may be cancelled.
#include <pthread.h>
#include <sys/mman.h>
#include <threads.h>

#include <cerrno>

#include "runtime/preload/next.h"
#include "runtime/preload/symbol_tables.h"
#include "runtime/preload/this_call.h"
#include "runtime/process/preload_hooks.h"

namespace arcprof::preload {
namespace {

using format::LockKind;
using runtime::address_of;
using runtime::read_once;
using runtime::WaitEnding;

// Bits of glibc's locks, which static initialisers and shared memory keep from changing.
constexpr int kMutexType = 3;
constexpr int kRobustOrPrioritised = 16 | 32 | 64;
constexpr unsigned kWriteLocked = 2;
constexpr unsigned kOneReader = 8;

const runtime::LockHooks* lock_hooks = nullptr;      // null while nothing is recorded
const runtime::MemoryHooks* memory_hooks = nullptr;  // also null for an older runtime
bool is_next_libc = false;  // and not a sanitizer, which would see each try
constinit thread_local runtime::Locker locker{};

// NOLINTBEGIN(*-macro-usage,*-macro-parentheses): the names become symbols, variables and strings
#define ARCPROF_LOCK_FUNCTIONS(EACH) \
  EACH(pthread_mutex_lock);          \
  EACH(pthread_mutex_trylock);       \
  EACH(pthread_mutex_timedlock);     \
  EACH(pthread_mutex_clocklock);     \
  EACH(pthread_mutex_unlock);        \
  EACH(pthread_mutex_init);          \
  EACH(pthread_mutex_destroy);       \
  EACH(pthread_rwlock_rdlock);       \
  EACH(pthread_rwlock_tryrdlock);    \
  EACH(pthread_rwlock_timedrdlock);  \
  EACH(pthread_rwlock_clockrdlock);  \
  EACH(pthread_rwlock_wrlock);       \
  EACH(pthread_rwlock_trywrlock);    \
  EACH(pthread_rwlock_timedwrlock);  \
  EACH(pthread_rwlock_clockwrlock);  \
  EACH(pthread_rwlock_unlock);       \
  EACH(pthread_rwlock_init);         \
  EACH(pthread_rwlock_destroy);      \
  EACH(pthread_cond_wait);           \
  EACH(pthread_cond_timedwait);      \
  EACH(pthread_cond_clockwait);      \
  EACH(pthread_cond_signal);         \
  EACH(pthread_cond_broadcast);      \
  EACH(pthread_cond_init);           \
  EACH(pthread_cond_destroy);        \
  EACH(mtx_lock);                    \
  EACH(mtx_trylock);                 \
  EACH(mtx_timedlock);               \
  EACH(mtx_unlock);                  \
  EACH(mtx_init);                    \
  EACH(mtx_destroy);                 \
  EACH(cnd_wait);                    \
  EACH(cnd_timedwait);               \
  EACH(cnd_signal);                  \
  EACH(cnd_broadcast);               \
  EACH(cnd_init);                    \
  EACH(cnd_destroy);                 \
  EACH(mprotect);                    \
  EACH(munmap);                      \
  EACH(dlclose)

// The declarations in libc's headers have attributes, which a template argument would drop.
template <typename Result, typename... Parameters>
auto signature_of(Result (*)(Parameters...)) -> Result (*)(Parameters...);

// An allocator may take locks, so dlsym must not be used.
#define ARCPROF_NEXT(name)                                                               \
  constinit Next<std::remove_pointer_t<decltype(signature_of(::name))>, next_definition> \
      next_##name(#name)
ARCPROF_LOCK_FUNCTIONS(ARCPROF_NEXT);

void find_lock_functions() {
#define ARCPROF_FIND(name) next_##name.find()
  ARCPROF_LOCK_FUNCTIONS(ARCPROF_FIND);
}
// NOLINTEND(*-macro-usage,*-macro-parentheses)

// The ways to take a lock. Each knows its kind, whether a try is safe, how a busy lock looks, and
// who has it.

struct Mutex {
  static constexpr LockKind kKind = LockKind::kMutex;
  pthread_mutex_t* lock;

  [[nodiscard]] int flags() const { return read_once(lock->__data.__kind); }
  [[nodiscard]] bool may_nest() const { return (flags() & kMutexType) == PTHREAD_MUTEX_RECURSIVE; }
  // A try may leave a robust mutex locked that is past recovery, or change the thread's priority.
  [[nodiscard]] bool may_try() const { return (flags() & kRobustOrPrioritised) == 0; }
  [[nodiscard]] int try_it() const { return next_pthread_mutex_trylock.find()(lock); }
  [[nodiscard]] int owner() const { return read_once(lock->__data.__owner); }
  [[nodiscard]] bool looks_busy() const {
    const int holder = owner();
    return holder != 0 && !(may_nest() && holder == runtime::sys(SYS_gettid));
  }
};

template <bool kForWriting>
struct ReadWriteLock {
  static constexpr LockKind kKind = LockKind::kReadWrite;
  pthread_rwlock_t* lock;

  [[nodiscard]] static bool may_nest() { return !kForWriting; }
  [[nodiscard]] static bool may_try() { return true; }
  [[nodiscard]] int try_it() const {
    return (kForWriting ? next_pthread_rwlock_trywrlock : next_pthread_rwlock_tryrdlock)
        .find()(lock);
  }
  [[nodiscard]] int owner() const { return read_once(lock->__data.__cur_writer); }
  [[nodiscard]] bool looks_busy() const {
    const unsigned state = read_once(lock->__data.__readers);
    return (state & kWriteLocked) != 0 || (kForWriting && state >= kOneReader);
  }
};

using Reading = ReadWriteLock<false>;
using Writing = ReadWriteLock<true>;

Mutex as_mutex(mtx_t* lock) { return {reinterpret_cast<pthread_mutex_t*>(lock)}; }

// What the results of the two families of functions mean. Both have 0 for success.
WaitEnding posix_ending(int result) {
  return result == 0 || result == EOWNERDEAD ? WaitEnding::kSuccess
         : result == ETIMEDOUT               ? WaitEnding::kTimeout
                                             : WaitEnding::kError;
}

WaitEnding c11_ending(int result) {
  static_assert(thrd_success == 0);
  return result == thrd_success    ? WaitEnding::kSuccess
         : result == thrd_timedout ? WaitEnding::kTimeout
                                   : WaitEnding::kError;
}

enum class Patience : std::uint8_t { kNone, kWaits, kWaitsUnlessRefused };

// libc may refuse a wrong deadline even if the lock is free.
Patience until(const timespec* deadline, clockid_t clock = CLOCK_REALTIME) {
  const bool is_valid = (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) &&
                        deadline != nullptr && deadline->tv_nsec >= 0 &&
                        deadline->tv_nsec < 1'000'000'000;
  return is_valid ? Patience::kWaits : Patience::kWaitsUnlessRefused;
}

template <auto kEnding = posix_ending, typename Way, typename Real>
[[gnu::always_inline]] inline int acquire(Way way, Patience patience, Real real) {
  runtime::LockHold hold;  // NOLINT(*-member-init): the runtime fills it in
  const runtime::LockHooks* hooks = lock_hooks;
  if (hooks == nullptr ||
      !hooks->prepare(locker, hold, address_of(way.lock), Way::kKind, this_call())) {
    return real();
  }
  const bool tries = patience == Patience::kWaits && is_next_libc && way.may_try();
  int result = 0;
  if (tries ? way.try_it() != 0 : patience != Patience::kNone && way.looks_busy()) {
    hooks->begin_wait(hold, static_cast<std::uint32_t>(way.owner()));
    result = real();
    hooks->end_wait(hold, kEnding(result));
  } else if (!tries) {
    result = real();
  }
  if (kEnding(result) == WaitEnding::kSuccess && !locker.take_quickly(hold))
    hooks->take(locker, hold, way.may_nest());
  return result;
}

template <typename Function, typename Lock>
[[gnu::always_inline]] inline int release(Function& next, Lock* lock) {
  if (lock_hooks == nullptr) return next.find()(lock);
  runtime::LockRelease released = locker.release_quickly(address_of(lock));
  if (released.entry == nullptr)
    released = lock_hooks->release(locker, address_of(lock), this_call());
  const int result = next.find()(lock);
  if (released.has_missed_waiter()) lock_hooks->answer_missed_waiter(released);
  return result;
}

template <auto kEnding = posix_ending, typename Real>
[[gnu::always_inline]] inline int wait_on(const void* condition, const void* mutex, Real real) {
  runtime::ConditionWait wait;  // NOLINT(*-member-init): the runtime fills it in
  if (lock_hooks == nullptr ||
      !lock_hooks->begin_condition_wait(locker, wait, address_of(condition), address_of(mutex),
                                        this_call())) {
    return real();
  }
  const int result = real();
  lock_hooks->end_condition_wait(locker, wait, kEnding(result));
  return result;
}

template <typename Function, typename Condition>
[[gnu::always_inline]] inline int wake(Function& next, Condition* condition, bool is_broadcast) {
  if (lock_hooks != nullptr)
    lock_hooks->signal(locker, address_of(condition), is_broadcast, this_call());
  return next.find()(condition);
}

// Many programs never destroy a lock. So a new one also ends the one that has lain there.
template <typename Function, typename Lock, typename... More>
auto end_life(Function& next, Lock* lock, LockKind kind, More... more) {
  if (lock_hooks != nullptr) lock_hooks->destroy(address_of(lock), kind);
  return next.find()(lock, more...);
}

template <typename Real>
int take_away(const void* start, std::size_t size, Real real) {
  if (memory_hooks == nullptr) return real();
  memory_hooks->lost_access(address_of(start), size);
  const int result = real();
  memory_hooks->lost_access(address_of(start), size);
  return result;
}

}  // namespace
}  // namespace arcprof::preload

using namespace arcprof::preload;

ARCPROF_EXPORT void arcprof_start_locks(const arcprof::runtime::LockHooks* hooks,
                                        const arcprof::runtime::MemoryHooks* memory) {
  find_lock_functions();
  is_next_libc =
      comes_from("pthread_mutex_lock", "libc.so") && comes_from("pthread_rwlock_wrlock", "libc.so");
  if (hooks == nullptr || !hooks->start()) return;
  memory_hooks = memory;
  lock_hooks = hooks;
}

ARCPROF_EXPORT int pthread_mutex_lock(pthread_mutex_t* lock) noexcept {
  return acquire(Mutex{lock}, Patience::kWaits,
                 [=] { return next_pthread_mutex_lock.find()(lock); });
}

ARCPROF_EXPORT int pthread_mutex_trylock(pthread_mutex_t* lock) noexcept {
  return acquire(Mutex{lock}, Patience::kNone, [=] { return Mutex{lock}.try_it(); });
}

ARCPROF_EXPORT int pthread_mutex_timedlock(pthread_mutex_t* lock, const timespec* end) noexcept {
  return acquire(Mutex{lock}, until(end),
                 [=] { return next_pthread_mutex_timedlock.find()(lock, end); });
}

ARCPROF_EXPORT int pthread_mutex_clocklock(pthread_mutex_t* lock, clockid_t clock,
                                           const timespec* end) noexcept {
  return acquire(Mutex{lock}, until(end, clock),
                 [=] { return next_pthread_mutex_clocklock.find()(lock, clock, end); });
}

ARCPROF_EXPORT int pthread_mutex_unlock(pthread_mutex_t* lock) noexcept {
  return release(next_pthread_mutex_unlock, lock);
}

ARCPROF_EXPORT int pthread_mutex_init(pthread_mutex_t* lock,
                                      const pthread_mutexattr_t* attributes) noexcept {
  return end_life(next_pthread_mutex_init, lock, LockKind::kMutex, attributes);
}

ARCPROF_EXPORT int pthread_mutex_destroy(pthread_mutex_t* lock) noexcept {
  return end_life(next_pthread_mutex_destroy, lock, LockKind::kMutex);
}

ARCPROF_EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t* lock) noexcept {
  return acquire(Reading{lock}, Patience::kWaits,
                 [=] { return next_pthread_rwlock_rdlock.find()(lock); });
}

ARCPROF_EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t* lock) noexcept {
  return acquire(Reading{lock}, Patience::kNone, [=] { return Reading{lock}.try_it(); });
}

ARCPROF_EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock,
                                              const timespec* end) noexcept {
  return acquire(Reading{lock}, until(end),
                 [=] { return next_pthread_rwlock_timedrdlock.find()(lock, end); });
}

ARCPROF_EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock,
                                              const timespec* end) noexcept {
  return acquire(Reading{lock}, until(end, clock),
                 [=] { return next_pthread_rwlock_clockrdlock.find()(lock, clock, end); });
}

ARCPROF_EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t* lock) noexcept {
  return acquire(Writing{lock}, Patience::kWaits,
                 [=] { return next_pthread_rwlock_wrlock.find()(lock); });
}

ARCPROF_EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t* lock) noexcept {
  return acquire(Writing{lock}, Patience::kNone, [=] { return Writing{lock}.try_it(); });
}

ARCPROF_EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock,
                                              const timespec* end) noexcept {
  return acquire(Writing{lock}, until(end),
                 [=] { return next_pthread_rwlock_timedwrlock.find()(lock, end); });
}

ARCPROF_EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock,
                                              const timespec* end) noexcept {
  return acquire(Writing{lock}, until(end, clock),
                 [=] { return next_pthread_rwlock_clockwrlock.find()(lock, clock, end); });
}

ARCPROF_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  return release(next_pthread_rwlock_unlock, lock);
}

ARCPROF_EXPORT int pthread_rwlock_init(pthread_rwlock_t* lock,
                                       const pthread_rwlockattr_t* attributes) noexcept {
  return end_life(next_pthread_rwlock_init, lock, LockKind::kReadWrite, attributes);
}

ARCPROF_EXPORT int pthread_rwlock_destroy(pthread_rwlock_t* lock) noexcept {
  return end_life(next_pthread_rwlock_destroy, lock, LockKind::kReadWrite);
}

ARCPROF_EXPORT int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* lock) {
  return wait_on(condition, lock, [=] { return next_pthread_cond_wait.find()(condition, lock); });
}

ARCPROF_EXPORT int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* lock,
                                          const timespec* end) {
  return wait_on(condition, lock,
                 [=] { return next_pthread_cond_timedwait.find()(condition, lock, end); });
}

ARCPROF_EXPORT int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* lock,
                                          clockid_t clock, const timespec* end) {
  return wait_on(condition, lock,
                 [=] { return next_pthread_cond_clockwait.find()(condition, lock, clock, end); });
}

ARCPROF_EXPORT int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return wake(next_pthread_cond_signal, condition, /*is_broadcast=*/false);
}

ARCPROF_EXPORT int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  return wake(next_pthread_cond_broadcast, condition, /*is_broadcast=*/true);
}

ARCPROF_EXPORT int pthread_cond_init(pthread_cond_t* condition,
                                     const pthread_condattr_t* attributes) noexcept {
  return end_life(next_pthread_cond_init, condition, LockKind::kCondition, attributes);
}

ARCPROF_EXPORT int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  return end_life(next_pthread_cond_destroy, condition, LockKind::kCondition);
}

// On x86-64, libc also has older functions of these names, for another layout of the variable. With
// a version that is not the default, the wrappers take only those calls that ask for the newer
// ones.
#ifdef __x86_64__
asm(".symver pthread_cond_wait, pthread_cond_wait@GLIBC_2.3.2, remove\n"
    ".symver pthread_cond_timedwait, pthread_cond_timedwait@GLIBC_2.3.2, remove\n"
    ".symver pthread_cond_signal, pthread_cond_signal@GLIBC_2.3.2, remove\n"
    ".symver pthread_cond_broadcast, pthread_cond_broadcast@GLIBC_2.3.2, remove\n"
    ".symver pthread_cond_init, pthread_cond_init@GLIBC_2.3.2, remove\n"
    ".symver pthread_cond_destroy, pthread_cond_destroy@GLIBC_2.3.2, remove");
#endif

ARCPROF_EXPORT int mtx_lock(mtx_t* lock) {
  return acquire<c11_ending>(as_mutex(lock), Patience::kWaits,
                             [=] { return next_mtx_lock.find()(lock); });
}

ARCPROF_EXPORT int mtx_trylock(mtx_t* lock) {
  return acquire<c11_ending>(as_mutex(lock), Patience::kNone,
                             [=] { return next_mtx_trylock.find()(lock); });
}

ARCPROF_EXPORT int mtx_timedlock(mtx_t* lock, const timespec* end) {
  return acquire<c11_ending>(as_mutex(lock), until(end),
                             [=] { return next_mtx_timedlock.find()(lock, end); });
}

ARCPROF_EXPORT int mtx_unlock(mtx_t* lock) { return release(next_mtx_unlock, lock); }

ARCPROF_EXPORT int mtx_init(mtx_t* lock, int type) {
  return end_life(next_mtx_init, lock, LockKind::kMutex, type);
}

ARCPROF_EXPORT void mtx_destroy(mtx_t* lock) { end_life(next_mtx_destroy, lock, LockKind::kMutex); }

ARCPROF_EXPORT int cnd_wait(cnd_t* condition, mtx_t* lock) {
  return wait_on<c11_ending>(condition, lock,
                             [=] { return next_cnd_wait.find()(condition, lock); });
}

ARCPROF_EXPORT int cnd_timedwait(cnd_t* condition, mtx_t* lock, const timespec* end) {
  return wait_on<c11_ending>(condition, lock,
                             [=] { return next_cnd_timedwait.find()(condition, lock, end); });
}

ARCPROF_EXPORT int cnd_signal(cnd_t* condition) {
  return wake(next_cnd_signal, condition, /*is_broadcast=*/false);
}

ARCPROF_EXPORT int cnd_broadcast(cnd_t* condition) {
  return wake(next_cnd_broadcast, condition, /*is_broadcast=*/true);
}

ARCPROF_EXPORT int cnd_init(cnd_t* condition) {
  return end_life(next_cnd_init, condition, LockKind::kCondition);
}

ARCPROF_EXPORT void cnd_destroy(cnd_t* condition) {
  end_life(next_cnd_destroy, condition, LockKind::kCondition);
}

ARCPROF_EXPORT int mprotect(void* start, std::size_t size, int access) noexcept {
  const auto real = [=] { return next_mprotect.find()(start, size, access); };
  return (access & PROT_READ) != 0 ? real() : take_away(start, size, real);
}

ARCPROF_EXPORT int munmap(void* start, std::size_t size) noexcept {
  return take_away(start, size, [=] { return next_munmap.find()(start, size); });
}

// Unlike dlopen, it does not care which module has called it.
ARCPROF_EXPORT int dlclose(void* library) noexcept {
  const int result = next_dlclose.find()(library);
  if (memory_hooks != nullptr) memory_hooks->unload();
  return result;
}
