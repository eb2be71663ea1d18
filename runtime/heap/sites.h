// Chooses the HeapSite that an allocation is charged to. There are three cases:
//
// - The current context's function has called the allocator itself. The return address tells the
//   line.
// - It has called a library, which allocates. The line is then that of a return address further up
//   the stack. The words that might be it are hashed, and the first stack with each hash is stored
//   for the tool to unwind.
// - There is no context. Then allocations are sampled by their size, and each sample keeps its
//   whole stack. The others share one site, so the totals stay exact.
#pragma once

#include <cstdint>

#include "arcprof/internal/heap_format.h"
#include "runtime/hooks/stale_frames.h"
#include "runtime/sampler/full_stacks.h"

namespace arcprof::runtime {

// A cache of the sites of the first kind, which spares the way from a handle to its node.
inline constexpr int kRecentSiteBits = 12;
[[gnu::visibility("hidden")]] extern format::HeapSite* recent_sites[1 << kRecentSiteBits];

format::HeapSite* look_up_site(Thread& thread, Handle current, const CallRegisters& call,
                               std::uint64_t size, std::uint64_t recent_key);

// Null if the file is full.
inline format::HeapSite* site_for(Thread& thread, const CallRegisters& call, std::uint64_t size) {
  const Handle current = close_stale_frames(thread, call.stack_pointer, call.return_address);
  const std::uint64_t key =
      (call.return_address + (current << 27)) * 0x9e3779b97f4a7c15 + thread.self;
  format::HeapSite* site = read_once(recent_sites[key >> (64 - kRecentSiteBits)]);
  if (site != nullptr && read_once(site->recent_key) == key) [[likely]]
    return site;
  return look_up_site(thread, current, call, size, key);
}

// In a forked child.
void restart_heap_sampling(const GlobalLock& guard);

}  // namespace arcprof::runtime
