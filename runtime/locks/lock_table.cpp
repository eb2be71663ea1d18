#include "runtime/locks/lock_table.h"

#include <algorithm>

#include "runtime/base/system.h"

namespace arcprof::runtime {
namespace {

constexpr int kLockBucketBits = 18;
constexpr std::uint32_t kMostLockEntries = 1 << 20;
constexpr std::uint32_t kEntriesInChunk = 1 << 10;
constexpr std::size_t kLockChunkSize = kEntriesInChunk * sizeof(LockEntry);

// Only the pages that are touched take memory.
struct LockTable {
  std::uint32_t buckets[1 << kLockBucketBits];
  std::uint32_t used;  // the first entry is not, so that 0 ends a chain
};

LockTable* lock_table = nullptr;
LockEntry* lock_chunks[kMostLockEntries / kEntriesInChunk];

std::uint32_t& bucket_of(std::uint64_t key) {
  return lock_table->buckets[key * 0x9e3779b97f4a7c15 >> (64 - kLockBucketBits)];
}

LockEntry& entry_at(std::uint32_t index) {
  return read_once(lock_chunks[index / kEntriesInChunk])[index % kEntriesInChunk];
}

LockEntry* find_from(std::uint32_t index, std::uint64_t key) {
  for (; index != 0; index = entry_at(index).next) {
    if (entry_at(index).key == key) [[likely]]
      return &entry_at(index);
  }
  return nullptr;
}

// Under `ulimit -v` or `ulimit -d`, nearly all is left to the program.
bool map_lock_chunk(std::uint32_t number) {
  if (read_once(lock_chunks[number]) != nullptr) return true;
  const std::uint64_t room = std::min(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA)) / 32;
  auto* fresh = static_cast<LockEntry*>(number * kLockChunkSize < room ? map_private(kLockChunkSize)
                                                                       : nullptr);
  if (fresh == nullptr) return false;
  if (LockEntry* none = nullptr; !__atomic_compare_exchange_n(
          &lock_chunks[number], &none, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    sys(SYS_munmap, fresh, kLockChunkSize);
  }
  return true;
}

}  // namespace

bool make_lock_table() {
  lock_table = static_cast<LockTable*>(map_private(sizeof(LockTable)));
  return lock_table != nullptr;
}

// The chunks stay mapped, since the thread that has forked may still point into them.
void clear_lock_table() {
  sys(SYS_madvise, lock_table, sizeof(LockTable), MADV_DONTNEED);
  for (LockEntry* chunk : lock_chunks) {
    if (chunk != nullptr) sys(SYS_madvise, chunk, kLockChunkSize, MADV_DONTNEED);
  }
}

LockEntry* find_lock_entry(std::uint64_t key) {
  return find_from(__atomic_load_n(&bucket_of(key), __ATOMIC_ACQUIRE), key);
}

LockEntry* add_lock_entry(std::uint64_t key) {
  if (read_once(lock_table->used) >= kMostLockEntries) return nullptr;
  const std::uint32_t index = __atomic_add_fetch(&lock_table->used, 1, __ATOMIC_RELAXED);
  if (index >= kMostLockEntries) return nullptr;
  if (!map_lock_chunk(index / kEntriesInChunk)) {
    __atomic_store_n(&lock_table->used, kMostLockEntries, __ATOMIC_RELAXED);
    return nullptr;
  }
  LockEntry& fresh = entry_at(index);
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
