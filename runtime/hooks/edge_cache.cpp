#include "runtime/hooks/edge_cache.h"

#include "runtime/hooks/layout.h"
#include "runtime/latency/durations.h"
#include "runtime/tree/timing.h"

namespace arcprof::runtime {

// Wiped in a forked child, where nothing in it may be used.
struct EdgeCache {
  struct Entry {
    std::uint64_t tag;
    Edge* edge;
    Handle from;
    // The edge has these too, but the next reading of the clock waits for each dependent load.
    Ref caller;
    Ref callee;
  };

  bool valid;
  alignas(sizeof(Entry)) Entry entries[1 << CACHE_BITS];
};

namespace {

constexpr std::uint64_t kCallsBeforeCache = 16;  // of one edge: most short threads never need one

#pragma GCC diagnostic ignored "-Winvalid-offsetof"
static_assert(offsetof(Thread, current) == THREAD_CURRENT &&
              offsetof(Thread, last_tick) == THREAD_LAST_TICK &&
              offsetof(Thread, overhead_ticks) == THREAD_OVERHEAD &&

              offsetof(Thread, edge_cache) == THREAD_EDGE_CACHE);
static_assert(offsetof(abi::Descriptor, line) == DESCRIPTOR_LINE_AND_NUMBER &&
              offsetof(abi::Descriptor, number) == DESCRIPTOR_LINE_AND_NUMBER + 4);
static_assert(offsetof(Thread, self) == THREAD_SELF);
static_assert(offsetof(Node, thread) == NODE_THREAD && offsetof(Node, parent) == NODE_PARENT &&
              offsetof(Node, ticks) == NODE_TICKS && offsetof(Node, intervals) == NODE_INTERVALS &&
              offsetof(Node, entered_at) == NODE_ENTERED_AT);
static_assert(offsetof(Edge, caller) == EDGE_CALLER && offsetof(Edge, callee) == EDGE_CALLEE &&
              offsetof(Edge, calls) == EDGE_CALLS && offsetof(Edge, ticks) == EDGE_TICKS &&
              offsetof(Edge, slowest_ticks) == EDGE_SLOWEST &&
              offsetof(Edge, slowest_at) == EDGE_SLOWEST_AT);
static_assert(offsetof(Thresholds, short_call) == THRESHOLDS_SHORT_CALL &&
              offsetof(Thresholds, long_interval) == THRESHOLDS_LONG_INTERVAL);
static_assert(offsetof(Thread, journal_due) == THREAD_JOURNAL_DUE &&
              offsetof(Thread, durations) == THREAD_DURATIONS &&
              offsetof(Node, function) == NODE_FUNCTION && offsetof(Node, row) == NODE_ROW &&
              offsetof(Node, slots) == NODE_SLOTS);
static_assert(offsetof(format::DurationTable, shift) == DURATIONS_SHIFT &&
              format::kUnit == DURATIONS_COUNTERS && kCountersInLine == 4 &&
              kDurationMultiplier == DURATIONS_MULTIPLIER &&
              format::kBucketBits == DURATION_BUCKET_BITS &&
              format::DurationKey::kFunctionShift == DURATION_FUNCTION_SHIFT &&
              format::DurationKey::kMarkBit == DURATION_MARK_BIT);
static_assert(kSamplerCheckBit == SAMPLER_CHECK_BIT);
static_assert(offsetof(EdgeCache, entries) == CACHE_ENTRIES && sizeof(EdgeCache::Entry) == 32);

void make_cache(Thread& thread) {
  const SignalsBlocked blocked;
  auto* cache = thread.edge_cache == nullptr
                    ? static_cast<EdgeCache*>(map_private(sizeof(EdgeCache)))
                    : nullptr;
  if (cache == nullptr) return;
  sys(SYS_madvise, cache, sizeof *cache, MADV_WIPEONFORK);
  cache->valid = true;
  thread.edge_cache = cache;
}

}  // namespace

void cache_edge(Thread& thread, Edge& edge, const abi::Descriptor& descriptor,
                std::uint64_t return_address) {
  if constexpr (!cpu::kUsesEdgeCache) return;
  if (thread.edge_cache == nullptr) {
    if (edge.calls != 0 && edge.calls % kCallsBeforeCache == 0 && clock_kind == format::Clock::kTsc)
      make_cache(thread);
    return;
  }
  const std::uint64_t tag =
      (std::uint64_t{descriptor.number} << 32 | descriptor.line) + return_address;
  const Handle from = handle_of(at<Node>(edge.caller));
  const std::uint64_t place = (tag * CACHE_MULTIPLIER >> CACHE_HASH_SHIFT) + from;
  EdgeCache::Entry& entry =
      thread.edge_cache->entries[place / sizeof(EdgeCache::Entry) % (1 << CACHE_BITS)];
  // A signal handler may fill the same entry meanwhile. Then no part can be trusted.
  const std::uint64_t last_tick = read_once(thread.last_tick);
  entry.tag = 0;
  compiler_barrier();
  entry.edge = &edge;
  entry.from = from;
  entry.caller = edge.caller;
  entry.callee = edge.callee;
  compiler_barrier();
  entry.tag = tag;
  compiler_barrier();
  if (read_once(thread.last_tick) != last_tick) entry.tag = 0;
}

}  // namespace arcprof::runtime
