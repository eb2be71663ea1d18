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
#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

// The registers of the code that has called the allocator, as they will be after the return.
struct AllocatorCall {
  std::uint64_t return_address;
  std::uint64_t stack_pointer;
  std::uint64_t frame_pointer;
};

// Null if the file is full.
format::HeapSite* site_for(Thread& thread, const AllocatorCall& call, std::uint64_t size);

// In a forked child.
void restart_heap_sampling(const GlobalLock& guard);

}  // namespace arcprof::runtime
