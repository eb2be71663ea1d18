#include "runtime/heap/sites.h"

#include <algorithm>
#include <bit>

#include "runtime/base/append_only_map.h"
#include "runtime/base/own_stack.h"
#include "runtime/base/settings.h"
#include "runtime/modules/functions.h"
#include "runtime/sampler/full_stacks.h"
#include "runtime/threads/current_context.h"

namespace arcprof::runtime {
namespace {

using format::HeapSite;

// In a key, these stand where a return address would.
constexpr std::uint64_t kNoPlace = 1;
constexpr std::uint64_t kPassedOver = 2;

constexpr std::uint64_t kFarthestCaller = 16 << 10;  // how far up the stack to look for it
constexpr std::uint64_t kBeyondCaller = 2 << 10;

// A short run keeps every allocation. After that the bytes between two samples double now and then,
// up to the usual interval. They double sooner, and further, as new stacks take up room.
constexpr std::uint64_t kFreeSteps = 4;
constexpr std::uint64_t kSamplesForADoubling = 1024;
constexpr std::uint64_t kRoomForADoubling = 512 << 10;
constexpr std::uint64_t kRoomForALateDoubling = 8 << 20;
constexpr std::uint64_t kFirstIntervalBits = 10;
constexpr std::uint64_t kUsualIntervalBits = 19;
// Smaller blocks count as this large, or too few would be sampled to tell how many there are.
constexpr std::uint64_t kLeastSampledSize = 512;

AppendOnlyMap<HeapSite> sites;
std::uint64_t samples_taken = 0;
std::uint64_t room_used = 0;
std::uint64_t seeds = 0;
std::uint32_t interval_bits = 0;
// The seeds are fixed, so that a program which repeats itself gets the same estimates.
constinit thread_local std::uint64_t random_state = 0;

// A forked child has nodes of its own, so it never finds its parent's sites.
std::uint64_t site_key(const Node& node, std::uint64_t place) {
  return mix(address_of(&node) << 20, place);
}

HeapSite* find_site(std::uint64_t key) {
  return sites.find(key, [key](const HeapSite& site) { return site.key == key; });
}

template <typename Describe>
HeapSite* add_site(const GlobalLock& guard, const Node& node, std::uint64_t key,
                   Describe describe) {
  auto* site = allocate<HeapSite>(guard);
  if (site == nullptr) return nullptr;
  site->node = ref_of(&node);
  site->key = key;
  describe(*site);
  publish(guard);
  return sites.insert(guard, site) ? site : nullptr;
}

template <typename Describe>
[[gnu::noinline]] HeapSite* make_site(Thread& thread, Node& node, std::uint64_t key,
                                      Describe describe) {
  HeapSite* site = nullptr;
  run_as_overhead(thread, node, [&](const GlobalLock& guard) {
    site = add_site(guard, node, key, [&](HeapSite& fresh) { describe(guard, fresh); });
  });
  return site;
}

HeapSite* shared_site(Thread& thread, Node& node, std::uint64_t kind) {
  const std::uint64_t key = site_key(node, kind);
  if (HeapSite* known = find_site(key)) return known;
  return make_site(thread, node, key, [kind](const GlobalLock& /*guard*/, HeapSite& site) {
    site.record.flags = kind == kPassedOver ? HeapSite::kPassedOver : 0;
  });
}

bool has_room_for_sites() { return budget_used() < settings.max_memory; }

// A hash of the return addresses into `own`, or 0 if there is none. The frames on the way may hold
// stale ones, so the search goes on until it meets a return address into `outer`.
std::uint64_t way_to_caller(const CallRegisters& call, const CodeRange& own,
                            const CodeRange& outer) {
  const std::uint64_t start = call.stack_pointer;
  OwnStack& stack = own_stack();
  const bool is_own_stack = stack.holds(start);
  const std::uint64_t farthest = is_own_stack
                                     ? std::min(start + kFarthestCaller, stack.top() / 8 * 8)
                                     : start + kFarthestCaller;
  std::uint64_t way = 0;
  for (std::uint64_t place = start, end = farthest; place < end; place += 8) {
    // Even a thread's own stack may hold fibers' stacks, with guard pages between them.
    if (place % cpu::kPageSize == 0 && !is_readable(place)) break;
    const std::uint64_t word =
        cpu::without_signature(*reinterpret_cast<const std::uint64_t*>(place)) - 1;
    const bool is_own = word - own.start < own.end - own.start;
    if (is_own) {
      if (way == 0) end = std::min(farthest, place + kBeyondCaller);
      way = mix(way + (place - start), word) | 1;
    } else if (way != 0 && word - outer.start < outer.end - outer.start) {
      break;
    }
  }
  return way;
}

[[gnu::noinline]] HeapSite* site_in_context(Thread& thread, Node& node, const Node& frame,
                                            const CallRegisters& call) {
  const CodeRange own = code_of(frame.function);
  if (own.holds(call.return_address - 1) && has_room_for_sites()) {
    return make_site(thread, node, site_key(node, call.return_address),
                     [&](const GlobalLock& /*guard*/, HeapSite& site) {
                       const auto& function = at<format::Function>(frame.function);
                       site.object = function.object;
                       site.return_address = function.start + (call.return_address - own.start);
                     });
  }
  const bool is_in_library = own.end != own.start && !own.holds(call.return_address - 1);
  const std::uint64_t way =
      is_in_library ? way_to_caller(call, own, code_of(frame_of(at<Node>(frame.parent)).function))
                    : 0;
  if (way == 0) return shared_site(thread, node, kNoPlace);
  const std::uint64_t key = site_key(node, mix(way, call.return_address));
  if (HeapSite* known = find_site(key)) return known;
  if (!has_room_for_sites()) return shared_site(thread, node, kNoPlace);
  return make_site(thread, node, key, [&](const GlobalLock& guard, HeapSite& site) {
    site.stack = store_call_stack(guard, node, call);
  });
}

// SplitMix64.
std::uint64_t next_random() {
  if (random_state == 0) random_state = mix(1, __atomic_add_fetch(&seeds, 2, __ATOMIC_RELAXED));
  std::uint64_t value = random_state += 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

void count_heap_sample(const GlobalLock& /*guard*/, std::uint64_t room) {
  room_used += room;
  const std::uint64_t steps =
      std::max(++samples_taken / kSamplesForADoubling, room_used / kRoomForADoubling);
  if (steps < kFreeSteps) return;
  const std::uint64_t bits = std::min(kFirstIntervalBits + steps - kFreeSteps, kUsualIntervalBits) +
                             room_used / kRoomForALateDoubling;
  __atomic_store_n(&interval_bits, std::min<std::uint64_t>(bits, HeapSite::kMostHalvings),
                   __ATOMIC_RELAXED);
}

[[gnu::noinline]] HeapSite* sampled_site(Thread& thread, Node& node, const CallRegisters& call,
                                         std::uint32_t halvings) {
  HeapSite* site = nullptr;
  run_as_overhead(thread, node, [&](const GlobalLock& guard) {
    const std::uint64_t used_before = budget_used();
    const Ref stack = has_room_for_sites() ? store_call_stack(guard, node, call) : 0;
    const std::uint64_t key = site_key(node, mix(stack + kPassedOver + 1, halvings << 28));
    site = find_site(key);
    if (site == nullptr) {
      site = add_site(guard, node, key, [&](HeapSite& fresh) {
        fresh.stack = stack;
        fresh.halvings = halvings;
      });
    }
    count_heap_sample(guard, budget_used() - used_before);
  });
  return site;
}

// The chance of a sample is the size over the interval, both as powers of two.
HeapSite* site_without_context(Thread& thread, Node& node, const CallRegisters& call,
                               std::uint64_t size) {
  const std::uint32_t bits = read_once(interval_bits);
  const auto size_bits = static_cast<std::uint32_t>(std::bit_width(size | kLeastSampledSize) - 1);
  const std::uint32_t halvings = bits - std::min(bits, size_bits);
  if (halvings != 0 && next_random() >> (64 - halvings) != 0)
    return shared_site(thread, node, kPassedOver);
  return sampled_site(thread, node, call, halvings);
}

}  // namespace

HeapSite* recent_sites[1 << kRecentSiteBits];

HeapSite* look_up_site(Thread& thread, Handle current, const CallRegisters& call,
                       std::uint64_t size, std::uint64_t recent_key) {
  Node* found = find_node(thread, current);
  Node& node = found != nullptr ? *found : at<Node>(thread.root);
  if (node.parent == 0) return site_without_context(thread, node, call, size);
  if (HeapSite* known = find_site(site_key(node, call.return_address))) {
    __atomic_store_n(&known->recent_key, recent_key, __ATOMIC_RELAXED);
    __atomic_store_n(&recent_sites[recent_key >> (64 - kRecentSiteBits)], known, __ATOMIC_RELAXED);
    return known;
  }
  const Node& frame = frame_of(node);
  return frame.parent != 0 ? site_in_context(thread, node, frame, call)
                           : site_without_context(thread, node, call, size);
}

void restart_heap_sampling(const GlobalLock& /*guard*/) {
  samples_taken = room_used = 0;
  interval_bits = 0;
}

}  // namespace arcprof::runtime
