#include "runtime/locks/memory_changes.h"

#include <algorithm>
#include <iterator>

#include "runtime/base/text.h"

namespace arcprof::runtime {
namespace {

// Pages that lie this far apart share a flag, which only costs a needless epoch.
constexpr std::uint64_t kPageFlags = 16 << 10;

bool was_asked_about[kPageFlags];
std::uint64_t readable_pages[2048];  // hashes of a page and an epoch

}  // namespace

void note_lost_access(std::uint64_t start, std::uint64_t size) {
  const std::uint64_t pages =
      std::min(round_up(size, cpu::page_size()) / cpu::kPageSize, kPageFlags);
  for (std::uint64_t index = 0; index < pages; ++index) {
    if (!read_once(was_asked_about[(start / cpu::kPageSize + index) % kPageFlags])) continue;
    __atomic_fetch_add(&memory_epoch, 1, __ATOMIC_SEQ_CST);
    return;
  }
}

bool can_read_stack(std::uint64_t address) {
  const std::uint64_t page = address / cpu::kPageSize;
  const std::uint64_t key = mix(mix(1, page), read_once(memory_epoch));
  std::uint64_t& known = readable_pages[mix(1, page) % std::size(readable_pages)];
  if (read_once(known) == key) return true;
  __atomic_store_n(&was_asked_about[page % kPageFlags], true, __ATOMIC_SEQ_CST);
  if (!is_readable(page * cpu::kPageSize)) return false;
  __atomic_store_n(&known, key, __ATOMIC_RELAXED);
  return true;
}

}  // namespace arcprof::runtime
