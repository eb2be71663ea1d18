// The table of functions through which lib/arcprof/preload.so, the library that `arcprof record`
// preloads, steers the runtime. The functions after `start` do nothing until that has succeeded.
#pragma once

#include <cstdint>

#include "arcprof/internal/abi.h"
#include "runtime/heap/heap_profile.h"
#include "runtime/locks/lock_profile.h"
#include "runtime/locks/memory_changes.h"

namespace arcprof::runtime {

// For lib/arcprof/heap.so. runtime/heap/heap_profile.h explains them.
struct HeapHooks {
  bool (*start)();
  void (*note_flaw)(std::uint32_t flags);
  void (*note_allocation)(std::uint64_t address, std::uint64_t size, const CallRegisters& call);
  Block (*note_release)(std::uint64_t address);
  void (*undo_release)(std::uint64_t address, Block block);
};

// For lib/arcprof/locks.so. runtime/locks/lock_profile.h explains them.
struct LockHooks {
  decltype(&start_lock_profile) start;
  decltype(&prepare_hold) prepare;
  decltype(&begin_lock_wait) begin_wait;
  decltype(&end_lock_wait) end_wait;
  decltype(&take_lock) take;
  decltype(&release_lock) release;
  decltype(&runtime::answer_missed_waiter) answer_missed_waiter;
  decltype(&runtime::begin_condition_wait) begin_condition_wait;
  decltype(&runtime::end_condition_wait) end_condition_wait;
  decltype(&note_signal) signal;
  decltype(&note_destruction) destroy;
};

// For locks.so too. runtime/locks/memory_changes.h explains them.
struct MemoryHooks {
  decltype(&note_lost_access) lost_access;
  decltype(&note_unload) unload;
};

struct [[gnu::visibility("default")]] PreloadHooks {
  // Calls it from the runtime's constructor, which keeps its turn; or now, if that has run.
  void (*call_from_constructor)(void (*function)());
  // Returns whether the process is recorded.
  bool (*start)();
  // The calling thread's frames will lie in the `size` bytes below `top`.
  void (*adopt_thread)(std::uint64_t top, std::uint64_t size);
  // The process is about to end.
  void (*finish)();
  // For the calls that the pass would have put a hook around.
  void (*library_call)(abi::LibraryCall kind, std::uint64_t argument);
  void (*note_masking_handler)();
  bool (*is_our_signal_stack)(const void* start);

  // For a call that changes the signal mask. A set is its first 64 bits.
  bool (*is_signal_kept_open)();
  std::uint64_t (*set_to_apply)(int how, std::uint64_t asked);
  void (*mask_changed)(int how, std::uint64_t applied);
  std::uint64_t (*as_if_blocked)(std::uint64_t real);

  HeapHooks heap;      // not in the hooks of a note of type 1
  LockHooks locks;     // nor in those of type 2
  MemoryHooks memory;  // nor in those of type 3
};

// An executable that was linked with libarcprof.a exports nothing of it, but has an ELF note of
// this name. Its content is the 32-bit distance to the hooks, and its type rises whenever they
// change.
#define ARCPROF_HOOKS_NOTE_NAME "arcprof-preload"
#define ARCPROF_HOOKS_NOTE_TYPE 4

[[gnu::visibility("default")]] extern const PreloadHooks preload_hooks asm("arcprof_preload_hooks");

}  // namespace arcprof::runtime
