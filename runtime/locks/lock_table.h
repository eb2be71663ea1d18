// Leads from a lock's address to what the runtime knows of it, since the program's own memory is
// never written. The table takes no lock: an entry is never moved or removed. Entries are mapped
// in chunks, as they are needed.
//
//   buckets --> | 0 | 7 | 0 | ... |        entries --> | ... | 7: key, next | ... |
#pragma once

#include <cstdint>

#include "arcprof/internal/lock_format.h"
#include "runtime/locks/waiting.h"
#include "runtime/locks/wakers.h"

namespace arcprof::runtime {

struct alignas(format::kUnit) LockEntry {
  std::uint64_t key;
  std::uint32_t next;
  format::Ref name;  // its format::Lock; none until it is first taken
  union {
    struct {
      Waiting waiting;
      // The use that has last held up a waiter. It answers for the time that this takes to wake.
      format::Ref culprit;
      std::uint32_t arrivals;        // of waiters
      std::uint64_t orphaned_ticks;  // waiting that has ended without a culprit
    } mutex;                         // or a read-write lock
    Wakers wakers;
  };
  // The late object in which it lay, and the unload_epoch in which that was last checked.
  format::Ref object;
  std::uint32_t checked;

  [[nodiscard]] std::uint64_t address() const { return key >> 2; }
};

static_assert(sizeof(LockEntry) == format::kUnit);

// False if memory has run out.
bool make_lock_table();

// In a forked child.
void clear_lock_table();

// The kind is part of it, so memory that is reused never mixes two.
inline std::uint64_t lock_key(std::uint64_t address, format::LockKind kind) {
  return address << 2 | static_cast<std::uint64_t>(kind);
}

// Null if there is none.
LockEntry* find_lock_entry(std::uint64_t key);

// Null if the table is full.
LockEntry* add_lock_entry(std::uint64_t key);

}  // namespace arcprof::runtime
