#include "runtime/heap/block_table.h"

#include <ctime>
#include <iterator>

namespace arcprof::runtime {
namespace regions {

Word* directory[1 << kTopBits];

namespace {

constexpr std::uint32_t kLeastOrder = 2;
constexpr std::uint32_t kMostOrder = 14;
// With this many blocks, a direct table takes less than 32 bytes for each.
constexpr std::uint32_t kCrowd = 530;

// Hands out the tables, and takes back those that regions have outgrown.
struct alignas(64) Pool {
  Word lock;
  Word* next;
  Word* end;
  Word* spare[kMostOrder + 1];  // by order; each links to the next by its first word
};

constexpr std::size_t kPoolStep = 32 << 10;  // in words

Pool pools[8];

// A forked child has no use for it, and so the fork need not copy it.
void* map_unshared(std::size_t size) {
  void* memory = map_private(size);
  if (memory == nullptr) return nullptr;
  sys(SYS_madvise, memory, size, MADV_WIPEONFORK);
  sys(SYS_madvise, memory, size, MADV_NOHUGEPAGE);
  return memory;
}

Pool& pool_for(const Word* region) {
  return pools[address_of(region) / sizeof *region / 1024 % std::size(pools)];
}

// Zeroed, or null.
Word* take_table(Pool& pool, std::uint32_t order) {
  const std::size_t count = std::size_t{1} << order;
  if (!lock(pool.lock)) return nullptr;
  Word* table = pool.spare[order];
  if (table != nullptr) {
    pool.spare[order] = reinterpret_cast<Word*>(*table);
    *table = 0;
  } else {
    if (static_cast<std::size_t>(pool.end - pool.next) < count) {
      pool.next = static_cast<Word*>(map_unshared(kPoolStep * sizeof(Word)));
      pool.end = pool.next != nullptr ? pool.next + kPoolStep : nullptr;
    }
    table = pool.next;
    if (table != nullptr) pool.next += count;
  }
  unlock(pool.lock, 0);
  return table;
}

class Table {
 public:
  explicit Table(Word word)
      : entries_(entries_in(word)),
        order_(static_cast<std::uint32_t>(bits(word, 17, 4))),
        count_(static_cast<std::uint32_t>(bits(word, 3, 14))),
        flags_(word & (kDirect | kNeverDirect)) {}

  [[nodiscard]] Word word() const {
    return address_of(entries_) >> 5 << 21 | Word{order_} << 17 | Word{count_} << 3 | flags_;
  }

  // Makes room for a block's entries. False if memory has run out.
  bool prepare(Pool& pool, Word key, bool is_large) {
    if (is_direct()) {
      const Word other = entries_[direct_place(key)];
      if (!is_large && (other == 0 || key_in(other) == key)) return true;
      count_ = 0;
      for_each([&](Word /*entry*/) { ++count_; });
      return rebuild(pool, kNeverDirect);
    }
    if (count_ >= kCrowd && flags_ == 0)
      return rebuild(pool, fits_direct() ? kDirect : kNeverDirect) && prepare(pool, key, is_large);
    return has_room(order_) || rebuild(pool, flags_);
  }

  // Returns the entry that it has replaced, or 0.
  Word put(Word entry) {
    Word& place = entries_[find(key_in(entry))];
    const Word replaced = place;
    place = entry;
    count_ += replaced == 0 && !is_direct() ? 1 : 0;
    return replaced;
  }

  // Not for a direct table. Later entries move up into the gap, so that no search ends too early.
  Word take(Word key) {
    if (count_ == 0) return 0;
    std::uint32_t gap = find(key);
    const Word taken = entries_[gap];
    if (taken == 0) return 0;
    for (std::uint32_t index = wrap(gap + 1); entries_[index] != 0; index = wrap(index + 1)) {
      if (wrap(index - home_of(key_in(entries_[index]))) < wrap(index - gap)) continue;
      entries_[gap] = entries_[index];
      gap = index;
    }
    entries_[gap] = 0;
    --count_;
    return taken;
  }

  // Given an entry that has left the table, also takes out the one with its size.
  Block finish_taking(Word entry) {
    Block block = block_in(entry);
    if (block.size == kLargeSize) block.size = take(key_in(entry) | 1) >> kKeyBits;
    return block;
  }

  void give_back(Pool& pool) {
    for_each([](Word& entry) { entry = 0; });
    if (entries_ == nullptr || !lock(pool.lock)) return;
    *entries_ = address_of(pool.spare[order_]);
    pool.spare[order_] = entries_;
    unlock(pool.lock, 0);
  }

 private:
  [[nodiscard]] bool is_direct() const { return (flags_ & kDirect) != 0; }
  [[nodiscard]] bool has_room(std::uint32_t order) const { return (count_ + 2) * 4 <= 3U << order; }
  [[nodiscard]] std::uint32_t wrap(std::uint32_t index) const {
    return index & ((1U << order_) - 1);
  }

  [[nodiscard]] std::uint32_t home_of(Word key) const {
    return static_cast<std::uint32_t>(key) * 0x4f1bbcddU >> (32 - order_);
  }

  // Where the key is, or would go.
  [[nodiscard]] std::uint32_t find(Word key) const {
    if (is_direct()) return static_cast<std::uint32_t>(direct_place(key));
    std::uint32_t index = home_of(key);
    while (entries_[index] != 0 && key_in(entries_[index]) != key) index = wrap(index + 1);
    return index;
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t index = 0; entries_ != nullptr && index >> order_ == 0; ++index) {
      if (entries_[index] != 0) visit(entries_[index]);
    }
  }

  [[nodiscard]] bool fits_direct() const {
    Word taken[(1 << kDirectOrder) / 64];
    for (Word& word : taken) __atomic_store_n(&word, 0, __ATOMIC_RELAXED);  // and not by memset
    bool fits = true;
    for_each([&](Word entry) {
      const Word place = direct_place(key_in(entry));
      fits &= bits(taken[place / 64], static_cast<int>(place % 64), 1) == 0;
      taken[place / 64] |= Word{1} << place % 64;
    });
    return fits;
  }

  [[gnu::noinline]] bool rebuild(Pool& pool, Word flags) {
    Table fresh(flags);
    fresh.order_ = fresh.is_direct() ? kDirectOrder : kLeastOrder;
    while (!has_room(fresh.order_)) ++fresh.order_;
    fresh.entries_ = take_table(pool, fresh.order_);
    if (fresh.entries_ == nullptr) return false;
    for_each([&](Word entry) { fresh.put(entry); });
    give_back(pool);
    *this = fresh;
    return true;
  }

  Word* entries_;
  std::uint32_t order_;
  std::uint32_t count_;
  Word flags_;
};

bool clear_region(Word& word) {
  if (!lock(word)) return false;
  Table(read_once(word)).give_back(pool_for(&word));
  unlock(word, 0);
  return true;
}

}  // namespace

Word* add_leaf(Word*& place) {
  constexpr std::size_t kSize = sizeof(Word) << kLeafBits;
  auto* fresh = static_cast<Word*>(map_unshared(kSize));
  Word* other = nullptr;
  if (fresh == nullptr ||
      __atomic_compare_exchange_n(&place, &other, fresh, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
    return fresh;
  sys(SYS_munmap, fresh, kSize);
  return other;
}

// It sleeps, since the holder may have been preempted, and by this very thread.
bool wait_for_lock(Word& word) {
  constexpr int kSpins = 2000;
  constexpr int kSleeps = 100'000;
  static constexpr timespec kSleep{0, 50'000};
  for (int turn = 0; turn < kSpins + kSleeps; ++turn) {
    if ((read_once(word) & kLocked) == 0 && try_lock(word)) return true;
    if (turn >= kSpins) sys(SYS_nanosleep, &kSleep, nullptr);
  }
  return false;
}

Word put_slowly(const Word* region, Word key, Block block, Block& replaced) {
  Table table(read_once(*region));
  const bool is_large = block.size >= kLargeSize;
  const bool has_room = table.prepare(pool_for(region), key, is_large);
  if (has_room) {
    replaced = table.finish_taking(
        table.put(entry_of({is_large ? kLargeSize : block.size, block.site}, key)));
    if (is_large) table.put(block.size << kKeyBits | key | 1);
  }
  return table.word() | (has_room ? 0 : kLocked);
}

Word take_slowly(Word word, Word key, Block& taken) {
  Table table(word);
  taken = table.finish_taking(table.take(key));
  return table.word();
}

}  // namespace regions

using regions::directory;
using regions::kLeafBits;
using regions::Word;

bool clear_block_table() {
  for (Word*& place : directory) {
    Word* leaf = __atomic_load_n(&place, __ATOMIC_SEQ_CST);
    for (std::size_t index = 0; leaf != nullptr && index >> kLeafBits == 0; ++index) {
      if (__atomic_load_n(leaf + index, __ATOMIC_SEQ_CST) != 0 &&
          !regions::clear_region(leaf[index]))
        return false;
    }
  }
  return true;
}

void abandon_block_table() {
  for (Word*& leaf : directory) {
    if (leaf == nullptr) continue;
    sys(SYS_munmap, leaf, sizeof(Word) << kLeafBits);
    leaf = nullptr;
  }
  for (regions::Pool& pool : regions::pools) {
    pool.lock = 0;
    pool.next = pool.end = nullptr;
    for (Word*& table : pool.spare) __atomic_store_n(&table, nullptr, __ATOMIC_RELAXED);
  }
}

}  // namespace arcprof::runtime
