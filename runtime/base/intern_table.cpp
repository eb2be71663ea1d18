#include "runtime/base/intern_table.h"

#include "runtime/base/text.h"

namespace arcprof::runtime {
namespace {

struct Entry {
  std::uint64_t scope;  // with the index; 0 in an empty entry
  std::uint64_t item;
  std::uint32_t value;
};

Entry* entries = nullptr;
std::size_t capacity = 0;
std::size_t used = 0;

std::uint64_t scope_of(const InternKey& key) {
  return std::uint64_t{static_cast<std::uint8_t>(key.kind)} << 32 | key.scope;
}

Entry& place_of(std::uint64_t scope, std::uint64_t item) {
  for (std::uint64_t at = mix(mix(0, scope), item);; ++at) {
    Entry& entry = entries[at & (capacity - 1)];
    if (entry.scope == 0 || (entry.scope == scope && entry.item == item)) return entry;
  }
}

bool grow() {
  const std::size_t larger = capacity == 0 ? 256 : capacity * 4;
  auto* fresh = static_cast<Entry*>(map_private(larger * sizeof(Entry)));
  if (fresh == nullptr) return false;
  sys(SYS_madvise, fresh, larger * sizeof(Entry), MADV_DONTFORK);
  const Entry* old = entries;
  const std::size_t old_capacity = capacity;
  entries = fresh;
  capacity = larger;
  if (old == nullptr) return true;
  for (std::size_t at = 0; at < old_capacity; ++at) {
    if (old[at].scope != 0) place_of(old[at].scope, old[at].item) = old[at];
  }
  sys(SYS_munmap, old, old_capacity * sizeof(Entry));
  return true;
}

}  // namespace

std::uint32_t find_interned(const GlobalLock& /*guard*/, const InternKey& key) {
  return capacity == 0 ? 0 : place_of(scope_of(key), key.item).value;
}

bool intern(const GlobalLock& /*guard*/, const InternKey& key, std::uint32_t value) {
  if (used >= capacity / 4 * 3 && !grow()) return false;
  Entry& entry = place_of(scope_of(key), key.item);
  if (entry.scope == 0) ++used;
  entry = {scope_of(key), key.item, value};
  return true;
}

void clear_intern_table(const GlobalLock& /*guard*/) {
  entries = nullptr;
  capacity = 0;
  used = 0;
}

}  // namespace arcprof::runtime
