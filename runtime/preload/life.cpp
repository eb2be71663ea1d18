// Tells the runtime of the process's start and end, and of each new thread.
#include <link.h>
#include <pthread.h>
#include <threads.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/base/system.h"
#include "runtime/preload/hooks.h"
#include "runtime/preload/next.h"

extern "C" void* __libc_stack_end;
// These are null unless heap.so or locks.so is loaded too.
extern "C" [[gnu::weak, gnu::visibility("default")]] void arcprof_start_heap(
    const arcprof::runtime::HeapHooks* hooks);
extern "C" [[gnu::weak, gnu::visibility("default")]] void arcprof_start_locks(
    const arcprof::runtime::LockHooks* hooks, const arcprof::runtime::MemoryHooks* memory);

namespace arcprof::preload {
namespace {

using runtime::address_of;
using runtime::sys;

// The kernel leaves the main stack this much room, and a program may raise its limit to use it.
constexpr std::uint64_t kLeastMainStack = 128 << 20;
// For libc's frames above a start routine. The thread's own data follows them, and is larger.
constexpr std::uint64_t kAboveStartRoutine = 1024;

constinit Next<int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)> next_pthread_create(
    "pthread_create");
constinit Next<int(thrd_t*, thrd_start_t, void*)> next_thrd_create("thrd_create");
constinit Next<void(int)> next_exit("_exit");

bool recording = false;

void start_wrappers() {
  if (arcprof_start_locks != nullptr)
    arcprof_start_locks(recording ? lock_hooks : nullptr, memory_hooks);
  if (arcprof_start_heap != nullptr) arcprof_start_heap(recording ? heap_hooks : nullptr);
}

void start() {
  recording = hooks->start();
  hooks->adopt_thread(address_of(__libc_stack_end),
                      std::max(runtime::limit_of(RLIMIT_STACK), kLeastMainStack));
  start_wrappers();
}

const link_map* module_of(const char* function) {
  dl_find_object found{};
  return _dl_find_object(dlsym(RTLD_DEFAULT, function), &found) == 0 ? found.dlfo_link_map
                                                                     : nullptr;
}

// A sanitizer, say, whose versions do not work until it has set itself up.
bool is_libc_wrapped() {
  const link_map* libc = module_of("gnu_get_libc_version");
  const auto used_by_runtime = {"dl_iterate_phdr",    "getauxval",           "pthread_key_create",
                                "pthread_key_delete", "pthread_setspecific", "__register_atfork"};
  return std::ranges::any_of(used_by_runtime,
                             [&](const char* function) { return module_of(function) != libc; });
}

// This runs before any other constructor, so that those are sampled. libc's would set `environ`.
[[gnu::constructor]] void on_load(int /*count*/, char** /*arguments*/, char** environment) {
  next_exit.find();
  next_pthread_create.find();  // later, dlsym would clear an error that the program has yet to read
  next_thrd_create.find();
  if (!choose_runtime()) return start_wrappers();
  if (is_libc_wrapped()) {
    hooks->call_from_constructor(start);
  } else {
    if (environ == nullptr) environ = environment;
    start();
  }
}

[[gnu::destructor]] void on_unload() { hooks->finish(); }

// Handed over in a page of its own, since a call of free would give the new thread a malloc arena.
template <typename Result>
struct Launch {
  Result (*routine)(void*);
  void* argument;
  std::uint64_t stack_size;
};

template <typename Result>
Result run_thread(void* page) {
  const Launch<Result> launch = *static_cast<Launch<Result>*>(page);
  sys(SYS_munmap, page, sizeof launch);
  hooks->adopt_thread(address_of(__builtin_frame_address(0)) + kAboveStartRoutine,
                      launch.stack_size);
  return launch.routine(launch.argument);
}

std::uint64_t stack_size_of(const pthread_attr_t* attributes) {
  pthread_attr_t defaults;
  pthread_attr_init(&defaults);
  std::size_t size = 0;
  pthread_attr_getstacksize(attributes != nullptr ? attributes : &defaults, &size);
  pthread_attr_destroy(&defaults);
  return size;
}

// `create` takes a start routine and its argument, and returns 0 on success.
template <typename Result, typename Create>
int create_thread(Result (*routine)(void*), void* argument, const pthread_attr_t* attributes,
                  Create create) {
  void* page = recording ? runtime::map_private(sizeof(Launch<Result>)) : nullptr;
  if (page == nullptr) return create(routine, argument);
  *static_cast<Launch<Result>*>(page) = {routine, argument, stack_size_of(attributes)};
  const int error = create(run_thread<Result>, page);
  if (error != 0) sys(SYS_munmap, page, sizeof(Launch<Result>));
  return error;
}

// Shells and forked children end this way, and it runs no destructor.
[[noreturn]] void exit_at_once(int status) {
  hooks->finish();
  next_exit.find()(status);
  __builtin_unreachable();
}

}  // namespace
}  // namespace arcprof::preload

using namespace arcprof::preload;

ARCPROF_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                  void* (*routine)(void*), void* argument) noexcept {
  return create_thread(routine, argument, attributes, [&](void* (*first)(void*), void* data) {
    return next_pthread_create.find()(thread, attributes, first, data);
  });
}

ARCPROF_EXPORT int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  static_assert(thrd_success == 0);
  return create_thread(routine, argument, nullptr, [&](thrd_start_t first, void* data) {
    return next_thrd_create.find()(thread, first, data);
  });
}

ARCPROF_EXPORT void _exit(int status) { exit_at_once(status); }
ARCPROF_EXPORT void _Exit(int status) noexcept { exit_at_once(status); }

// GCC's AddressSanitizer would refuse to run behind any preloaded library. Ours replace no
// allocator.
ARCPROF_EXPORT const char* __asan_default_options() { return "verify_asan_link_order=0"; }
