#include "runtime/locks/lock_table.h"

#include "runtime/base/system.h"

namespace arcprof::runtime {
namespace {

constexpr int kLockBucketBits = 18;
constexpr std::uint32_t kMostLockEntries = 1 << 20;

// Only the pages that are touched take memory.
struct LockTable {
  std::uint32_t buckets[1 << kLockBucketBits];
  std::uint32_t used;
  LockEntry entries[kMostLockEntries];  // the first is unused, so that 0 ends a chain
};

LockTable* lock_table = nullptr;

std::uint32_t& bucket_of(std::uint64_t key) {
  return lock_table->buckets[key * 0x9e3779b97f4a7c15 >> (64 - kLockBucketBits)];
}

LockEntry* find_from(std::uint32_t index, std::uint64_t key) {
  for (; index != 0; index = lock_table->entries[index].next) {
    if (lock_table->entries[index].key == key) [[likely]]
      return &lock_table->entries[index];
  }
  return nullptr;
}

}  // namespace

bool make_lock_table() {
  lock_table = static_cast<LockTable*>(map_private(sizeof(LockTable)));
  return lock_table != nullptr;
}

void clear_lock_table() { sys(SYS_madvise, lock_table, sizeof(LockTable), MADV_DONTNEED); }

LockEntry* find_lock_entry(std::uint64_t key) {
  return find_from(__atomic_load_n(&bucket_of(key), __ATOMIC_ACQUIRE), key);
}

LockEntry* add_lock_entry(std::uint64_t key) {
  if (read_once(lock_table->used) >= kMostLockEntries) return nullptr;
  const std::uint32_t index = __atomic_add_fetch(&lock_table->used, 1, __ATOMIC_RELAXED);
  if (index >= kMostLockEntries) return nullptr;
  LockEntry& fresh = lock_table->entries[index];
  fresh.key = key;
  std::uint32_t& bucket = bucket_of(key);
  fresh.next = __atomic_load_n(&bucket, __ATOMIC_ACQUIRE);
  do {
    if (LockEntry* other = find_from(fresh.next, key)) return other;
  } while (!__atomic_compare_exchange_n(&bucket, &fresh.next, index, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE));
  return &fresh;
}

}  // namespace arcprof::runtime
