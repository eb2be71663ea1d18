// A hash table that hooks can search without the lock. It holds pointers to records, and uses open
// addressing.
//
//   entries_ --> | mask | null | T* | T* | null | ... |     at most half full
//
// No record is ever moved or freed. A table that must grow is copied and then replaced with one
// store, and the old one stays in memory. So a search is safe from other threads and from signal
// handlers. A forked child keeps all the records.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/global_lock.h"

namespace arcprof::runtime {

// Returns zeroed memory that is never freed, in cache lines of its own. Null if memory has run out.
void* allocate_permanent(const GlobalLock& guard, std::size_t size);

inline std::uint64_t hash_of(std::uint64_t a, std::uint64_t b = 0, std::uint64_t c = 0) {
  return (a + (b << 21) + (c << 3)) * 0x9e3779b97f4a7c15 >> 38;
}

// T has a hash(), which never changes.
template <typename T>
class AppendOnlyMap {
 public:
  // Null if no record of this hash matches.
  template <typename Matches>
  T* find(std::uint64_t hash, Matches matches) const {
    const Entries* entries = __atomic_load_n(&entries_, __ATOMIC_ACQUIRE);
    if (entries == nullptr) return nullptr;
    for (;; ++hash) {
      T* record = __atomic_load_n(&entries->at(hash), __ATOMIC_ACQUIRE);
      if (record == nullptr || matches(*record)) [[likely]]
        return record;
    }
  }

  // False if memory has run out.
  bool insert(const GlobalLock& guard, T* record) {
    if ((entries_ == nullptr || used_ >= entries_->mask / 2) && !grow(guard)) return false;
    entries_->put(record);
    ++used_;
    return true;
  }

  // Returns the permanent copy, or null if memory has run out.
  T* add(const GlobalLock& guard, const T& record) {
    auto* copy = static_cast<T*>(allocate_permanent(guard, sizeof(T)));
    if (copy == nullptr) return nullptr;
    *copy = record;
    return insert(guard, copy) ? copy : nullptr;
  }

 private:
  struct Entries {
    std::uint64_t mask;

    [[nodiscard]] T*& at(std::uint64_t hash) const {
      return reinterpret_cast<T**>(address_of(this + 1))[hash & mask];
    }
    void put(T* record) const {
      std::uint64_t hash = record->hash();
      while (at(hash) != nullptr) ++hash;
      __atomic_store_n(&at(hash), record, __ATOMIC_RELEASE);
    }
  };

  bool grow(const GlobalLock& guard) {
    const std::uint64_t count = entries_ == nullptr ? 256 : (entries_->mask + 1) * 4;
    auto* fresh =
        static_cast<Entries*>(allocate_permanent(guard, sizeof(Entries) + count * sizeof(void*)));
    if (fresh == nullptr) return false;
    fresh->mask = count - 1;
    for (std::uint64_t index = 0; entries_ != nullptr && index <= entries_->mask; ++index) {
      if (T* record = entries_->at(index)) fresh->put(record);
    }
    __atomic_store_n(&entries_, fresh, __ATOMIC_RELEASE);
    return true;
  }

  Entries* entries_ = nullptr;
  std::uint64_t used_ = 0;
};

}  // namespace arcprof::runtime
