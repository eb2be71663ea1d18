// What the lock profile remembers about an address holds only until the program protects or unmaps
// it. Asking the kernel at each lock would be slow, so locks.so reports those calls, and each
// answer is kept until the next one that may concern it.
#pragma once

#include <cstdint>

#include "runtime/base/system.h"

namespace arcprof::runtime {

// Rises whenever an answer may have changed. A cache of answers has it in its keys.
alignas(64) inline std::uint64_t memory_epoch = 0;

// Call it both before and after the change, since other threads and signal handlers go on.
void note_lost_access(std::uint64_t start, std::uint64_t size);

// Even a thread's own stack may have guard pages in it, if a fiber's stack is a local variable.
bool can_read_stack(std::uint64_t address);

}  // namespace arcprof::runtime
