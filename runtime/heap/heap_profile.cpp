#include "runtime/heap/heap_profile.h"

#include "runtime/base/diagnostics.h"
#include "runtime/storage/baseline.h"
#include "runtime/threads/current_context.h"
#include "runtime/threads/thread.h"

namespace arcprof::runtime {
namespace {

using format::Heap;
using format::HeapSite;

// Threads would fight over one total. So each keeps back its changes until they reach this part of
// the peak. The moment of the peak is then chosen with an error of that much for each thread.
constexpr int kKeptBackBits = 11;

struct OwnHeap {
  std::int64_t kept_back;
  std::uint32_t resets;  // that it has seen
  Ref last_site;
  std::uint64_t last_block;  // inverted, or a leak checker would take it for a reference
  bool has_ended;
};

bool wanted = false;
Heap* heap = nullptr;  // null while it is not recorded
std::uint32_t lasting_flags = 0;
regions::Word reset_lock = 0;
struct alignas(format::kUnit) {
  std::int64_t bytes;
} live;
constinit thread_local OwnHeap own_heap{};

void stop(Heap& record) {
  __atomic_fetch_or(&record.flags, Heap::kStopped, __ATOMIC_RELAXED);
  __atomic_store_n(&heap, nullptr, __ATOMIC_RELAXED);
}

bool is_reset_due(const Heap& record) {
  return __atomic_load_n(&record.resets, __ATOMIC_SEQ_CST) !=
         __atomic_load_n(&record.resets_done, __ATOMIC_ACQUIRE);
}

// Whatever changes a held figure has a region's lock, and has seen no reset due. So once the table
// is clear, no other thread is at work.
bool forget_held_blocks(Heap& record) {
  const std::uint32_t resets = __atomic_load_n(&record.resets, __ATOMIC_SEQ_CST);
  if (resets == record.resets_done) return true;
  if (!clear_block_table()) return false;
  live_file().for_each<HeapSite>([](HeapSite& site) {
    site.held_blocks = site.held = site.held_at_peak = site.noted_peak = 0;
  });
  record.peak = 0;
  live.bytes = 0;
  __atomic_store_n(&record.resets_done, resets, __ATOMIC_RELEASE);
  return true;
}

[[gnu::noinline]] bool carry_out_reset(Heap& record) {
  if (!regions::lock(reset_lock)) return false;
  const bool is_done = forget_held_blocks(record);
  regions::unlock(reset_lock, 0);
  return is_done;
}

// `work` returns false if memory has run out.
template <typename Work>
void in_region(Heap& record, std::uint64_t address, Work work) {
  do {
    LockedRegion region(address);
    if (region.is_locked() && is_reset_due(record)) [[unlikely]]
      continue;
    if (!region.is_locked() || !work(region)) stop(record);
    return;
  } while (carry_out_reset(record));
  stop(record);
}

// If it fails, `expected` gets the present value.
bool replace_shared(std::uint64_t& value, std::uint64_t& expected, std::uint64_t desired) {
  if (!has_one_thread()) {
    return __atomic_compare_exchange_n(&value, &expected, desired, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
  }
  __atomic_store_n(&value, desired, __ATOMIC_RELAXED);
  return true;
}

// See heap_format.h. Only one thread makes the note, and from before any other's change.
void note_peak_in(HeapSite& site, std::uint64_t peak) {
  std::uint64_t noted = __atomic_load_n(&site.noted_peak, __ATOMIC_ACQUIRE);
  if (noted >= peak) return;
  const std::uint64_t held = read_once(site.held);
  if (replace_shared(site.noted_peak, noted, peak))
    __atomic_store_n(&site.held_at_peak, held, __ATOMIC_RELAXED);
}

void hand_in_changes() {
  __atomic_fetch_add(&live.bytes, own_heap.kept_back, __ATOMIC_RELAXED);
  own_heap.kept_back = 0;
}

// `blocks` is 1 or -1.
void change_held(Heap& record, const Block& block, std::int64_t blocks) {
  auto& site = at<HeapSite>(block.site);
  const std::int64_t change = blocks * static_cast<std::int64_t>(block.size);
  std::uint64_t peak = read_once(record.peak);
  note_peak_in(site, peak);
  if (has_one_thread()) {
    site.held_blocks += blocks;
    site.held += change;
    live.bytes += change;
    if (blocks > 0 && live.bytes > static_cast<std::int64_t>(peak)) record.peak = live.bytes;
    return;
  }
  __atomic_fetch_add(&site.held_blocks, blocks, __ATOMIC_RELAXED);
  __atomic_fetch_add(&site.held, change, __ATOMIC_RELAXED);
  if (own_heap.resets != record.resets_done) [[unlikely]] {
    own_heap.resets = record.resets_done;
    own_heap.kept_back = 0;
  }
  own_heap.kept_back += change;
  const std::uint64_t most = own_heap.has_ended ? 0 : peak >> kKeptBackBits;
  if (static_cast<std::uint64_t>(own_heap.kept_back) + most > 2 * most) hand_in_changes();
  if (blocks < 0) return;
  const std::int64_t total = read_once(live.bytes) + own_heap.kept_back;
  while (total > static_cast<std::int64_t>(peak) && !replace_shared(record.peak, peak, total)) {
  }
}

void release(Heap& record, const Block& block) {
  if (block.site != 0) change_held(record, block, -1);
}

void hold(Heap& record, std::uint64_t address, const Block& block) {
  in_region(record, address, [&](LockedRegion& region) {
    Block replaced;
    if (!region.put(block, replaced)) return false;
    release(record, replaced);
    change_held(record, block, 1);
    return true;
  });
}

void on_last_destructor() {
  own_heap.has_ended = true;
  const Heap* record = read_once(heap);
  if (record != nullptr && own_heap.resets == read_once(record->resets)) hand_in_changes();
}

void add_heap_record(const GlobalLock& guard) {
  Heap* record = header != nullptr ? allocate<Heap>(guard) : nullptr;
  if (record != nullptr) {
    record->flags = lasting_flags;
    publish(guard);
  }
  __atomic_store_n(&heap, record, __ATOMIC_RELEASE);
}

}  // namespace

bool start_heap_profile() {
  wanted = true;
  on_thread_detach = on_last_destructor;
  add_heap_record(GlobalLock());
  return heap != nullptr;
}

void note_heap_flaw(std::uint32_t flags) {
  __atomic_fetch_or(&lasting_flags, flags, __ATOMIC_RELAXED);
  if ((flags & Heap::kHidden) != 0) {
    print_diagnostic(
        {"not recording the heap: the executable has a malloc of its own. Link its allocator as a "
         "shared library, or build it without one."});
  }
  Heap* record = fork_wiped->same_process ? read_once(heap) : nullptr;
  if (record != nullptr) __atomic_fetch_or(&record->flags, flags, __ATOMIC_RELAXED);
}

[[gnu::flatten]] void note_allocation(std::uint64_t address, std::uint64_t size,
                                      const CallRegisters& call) {
  Thread* thread = find_thread();
  Heap* record = read_once(heap);
  own_heap.last_site = 0;
  if (thread == nullptr || record == nullptr || is_paused()) return;
  HeapSite* site = site_for(*thread, call, size);
  if (site == nullptr) return stop(*record);
  site->allocations += 1;
  site->bytes += size;
  own_heap.last_site = ref_of(site);
  own_heap.last_block = ~address;
  hold(*record, address, {size, own_heap.last_site});
}

[[gnu::flatten]] Block note_release(std::uint64_t address) {
  if (tls.in_libc) return {};
  if (!fork_wiped->same_process) [[unlikely]]
    on_unnoticed_fork();
  Heap* record = read_once(heap);
  Block block;
  if (record == nullptr) return block;
  in_region(*record, address, [&](LockedRegion& region) {
    block = region.take();
    release(*record, block);
    return true;
  });
  if (block.site != 0 && block.site == own_heap.last_site && own_heap.last_block == ~address)
    at<HeapSite>(block.site).short_lived += 1;
  return block;
}

void undo_release(std::uint64_t address, Block block) {
  Heap* record = read_once(heap);
  if (record == nullptr || block.site == 0) return;
  if (block.site == own_heap.last_site && own_heap.last_block == ~address)
    at<HeapSite>(block.site).short_lived -= 1;
  hold(*record, address, block);
}

void restart_heap_profile(const GlobalLock& guard) {
  if (!wanted) return;
  abandon_block_table();
  restart_heap_sampling(guard);
  reset_lock = 0;
  live.bytes = 0;
  own_heap.kept_back = 0;
  add_heap_record(guard);
}

}  // namespace arcprof::runtime
