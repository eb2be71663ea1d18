// Finds the size and the site of a live block by its address. It is kept apart from the blocks, so
// the allocator gets exactly the requests that the program makes.
//
// Each 64 KB of addresses, a "region", has a small table and a lock of its own:
//
//   address:  | 14 bits | 18 bits | 16 bits |
//                  |         |         '--> the key in the region's table, at 8 bytes an entry
//                  '-> directory -> one word: the table's place, size and count, and the lock
//
// Blocks that are allocated together mostly lie together, so their table stays in the cache. And
// allocators give each thread addresses of its own, so threads seldom meet at a lock.
//
// A table starts as a hash table. Once a region is crowded, it gets a "direct" table instead, with
// one entry for each 32 bytes, which needs no search. If two blocks then prove to lie closer than
// that, it goes back to hashing for good.
#pragma once

#include <cstdint>

#include "arcprof/internal/format.h"
#include "runtime/base/system.h"

// The headers of an old sysroot lack it.
extern "C" char __libc_single_threaded;  // NOLINT(*-reserved-identifier,*-redundant-declaration)

namespace arcprof::runtime {

struct Block {
  std::uint64_t size = 0;
  format::Ref site = 0;  // none if there is no such block
};

// libc's malloc, too, spares a single thread the atomic instructions.
inline bool has_one_thread() { return __libc_single_threaded != 0; }

// The layout, and the locks. A thread that holds one may be sampled, and then waits for the global
// lock. So never wait for one of these while holding that.
namespace regions {

using Word = std::uint64_t;

constexpr Word bits(Word word, int first, int count) {
  return word >> first & ((Word{1} << count) - 1);
}

inline constexpr int kRegionBits = 16;
inline constexpr int kLeafBits = 18;
inline constexpr int kTopBits = 14;  // any bits above these are a tag
inline constexpr int kDirectOrder = 11;

// A region's word is | table / 32: 43 | order: 4 | count: 14 | flags: 3 |. There is room for
// 2^order entries. A direct table keeps no count.
inline constexpr Word kLocked = 1;
inline constexpr Word kDirect = 2;
inline constexpr Word kNeverDirect = 4;

inline Word* entries_in(Word word) { return reinterpret_cast<Word*>(word >> 21 << 5); }

// An entry is | size: 24 | site: 26 | key: 14 |, or 0. A larger size is in a second entry, whose
// key has its lowest bit set, and which has no site.
inline constexpr int kKeyBits = 14;
inline constexpr int kSiteBits = 26;
inline constexpr Word kLargeSize = (Word{1} << 24) - 1;

inline Word key_of_address(std::uint64_t address) { return bits(address, 3, kRegionBits - 3) << 1; }
inline Word key_in(Word entry) { return bits(entry, 0, kKeyBits); }
inline Word direct_place(Word key) { return key >> (kKeyBits - kDirectOrder); }

inline Word entry_of(const Block& block, Word key) {
  return (block.size << kSiteBits | block.site) << kKeyBits | key;
}

inline Block block_in(Word entry) {
  return {entry >> (kKeyBits + kSiteBits),
          static_cast<format::Ref>(bits(entry, kKeyBits, kSiteBits))};
}

[[gnu::visibility("hidden")]] extern Word* directory[1 << kTopBits];

Word* add_leaf(Word*& place);
bool wait_for_lock(Word& word);

inline bool try_lock(Word& word) {
  return (__atomic_fetch_or(&word, kLocked, __ATOMIC_SEQ_CST) & kLocked) == 0;
}

inline bool lock(Word& word) { return try_lock(word) || wait_for_lock(word); }
inline void unlock(Word& word, Word value) { __atomic_store_n(&word, value, __ATOMIC_RELEASE); }

// These return the region's new word. It has kLocked only if memory has run out.
Word put_slowly(const Word* region, Word key, Block block, Block& replaced);
Word take_slowly(Word word, Word key, Block& taken);

}  // namespace regions

// Holds the lock of the region around one address.
class LockedRegion {
 public:
  explicit LockedRegion(std::uint64_t address) : key_(regions::key_of_address(address)) {
    using namespace regions;
    Word*& place = directory[bits(address, kRegionBits + kLeafBits, kTopBits)];
    Word* leaf = __atomic_load_n(&place, __ATOMIC_ACQUIRE);
    if (leaf == nullptr) [[unlikely]]
      leaf = add_leaf(place);
    if (leaf == nullptr) return;
    Word& word = leaf[bits(address, kRegionBits, kLeafBits)];
    if (!has_one_thread() && !lock(word)) return;
    place_ = &word;
    word_ = read_once(word) & ~kLocked;
  }
  ~LockedRegion() {
    if (place_ != nullptr) regions::unlock(*place_, word_);
  }
  LockedRegion(const LockedRegion&) = delete;
  LockedRegion& operator=(const LockedRegion&) = delete;

  // False if memory has run out, or if the lock's holder seems to have jumped out of a signal
  // handler. Nothing else may be called then.
  [[nodiscard]] bool is_locked() const { return place_ != nullptr; }

  // False if memory has run out. If a block was there already, nothing has seen its release, and it
  // is returned in `replaced`.
  bool put(const Block& block, Block& replaced) {
    using namespace regions;
    if ((word_ & kDirect) != 0 && block.size < kLargeSize) {
      Word& entry = entries_in(word_)[direct_place(key_)];
      if (entry == 0) [[likely]] {
        entry = entry_of(block, key_);
        return true;
      }
    }
    const Word word = put_slowly(place_, key_, block, replaced);
    word_ = word & ~kLocked;
    return word == word_;
  }

  Block take() {
    using namespace regions;
    if ((word_ & kDirect) == 0) {
      Block taken;
      word_ = take_slowly(word_, key_, taken);
      return taken;
    }
    Word& entry = entries_in(word_)[direct_place(key_)];
    if (key_in(entry) != key_) return {};
    const Block taken = block_in(entry);
    entry = 0;
    return taken;
  }

 private:
  regions::Word key_;
  regions::Word* place_ = nullptr;
  regions::Word word_ = 0;
};

// Forgets all blocks. It waits for each region's lock, and returns false as is_locked() would.
bool clear_block_table();

// In a forked child, where other threads may have been changing the table.
void abandon_block_table();

}  // namespace arcprof::runtime
