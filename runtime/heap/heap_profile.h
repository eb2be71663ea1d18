// Keeps the figures of `arcprof record --heap`, as the allocator's wrappers report each block. They
// make one call at a time on each thread.
//
// Counts of allocations obey the baseline like any other counter. What is held cannot be
// subtracted, so it covers just the blocks that were allocated while recording, since the last
// reset or the fork. Their release counts even in a pause.
#pragma once

#include <cstdint>

#include "runtime/heap/block_table.h"
#include "runtime/heap/sites.h"

namespace arcprof::runtime {

// Call once, after keep_full_stacks(). Returns whether the heap is recorded.
bool start_heap_profile();

// `flags` are those of format::Heap.
void note_heap_flaw(std::uint32_t flags);

void note_allocation(std::uint64_t address, std::uint64_t size, const CallRegisters& call);

// Call it before the allocator can hand the address out again.
Block note_release(std::uint64_t address);
// For a realloc that has failed.
void undo_release(std::uint64_t address, Block block);

// In a forked child, once it has its profile or has failed to get one.
void restart_heap_profile(const GlobalLock& guard);

}  // namespace arcprof::runtime
