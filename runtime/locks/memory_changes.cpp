#include "runtime/locks/memory_changes.h"

#include <dlfcn.h>

#include <algorithm>
#include <iterator>

#include "runtime/base/text.h"
#include "runtime/modules/code_ranges.h"
#include "runtime/modules/startup_modules.h"

namespace arcprof::runtime {
namespace {

// Pages that lie this far apart share a flag, which only costs a needless epoch.
constexpr std::uint64_t kPageFlags = 16 << 10;

bool was_asked_about[kPageFlags];
std::uint64_t readable_pages[2048];  // hashes of a page and an epoch
std::uint64_t late_objects[1024];    // half of such a hash, and then the answer

// An address in no module is not remembered, since dlopen is not reported.
[[gnu::noinline]] Ref look_up_late_object(std::uint64_t address, std::uint64_t tag,
                                          std::uint64_t& known) {
  dl_find_object found;  // NOLINT(*-member-init): clearing it would call memset
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return 0;
  const GlobalLock guard;
  const Ref object = if_late(CodeFinder(guard).find(address).object);
  __atomic_store_n(&known, tag << 32 | object, __ATOMIC_RELAXED);
  return object;
}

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

void note_unload() {
  __atomic_fetch_add(&unload_epoch, 1, __ATOMIC_SEQ_CST);
  __atomic_fetch_add(&memory_epoch, 1, __ATOMIC_SEQ_CST);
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

Ref late_object_at(std::uint64_t address) {
  const std::uint64_t page = mix(1, address / cpu::kPageSize);
  const std::uint64_t tag = mix(page, read_once(unload_epoch)) >> 32;
  std::uint64_t& known = late_objects[page % std::size(late_objects)];
  const std::uint64_t answer = read_once(known);
  return answer >> 32 == tag ? static_cast<Ref>(answer) : look_up_late_object(address, tag, known);
}

Ref if_late(Ref object) {
  return object != 0 && !is_startup_module(at<format::Object>(object).bias) ? object : 0;
}

}  // namespace arcprof::runtime
