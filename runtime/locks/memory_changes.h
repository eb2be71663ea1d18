// What the lock profile remembers about an address holds only until the program protects, unmaps
// or unloads it. Asking at each lock would be slow, so locks.so reports those calls, and each
// answer is kept until the next one that may concern it.
#pragma once

#include <cstdint>

#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {

// Rises whenever an answer may have changed. A cache of answers has it in its keys.
alignas(64) inline std::uint64_t memory_epoch = 0;
// Rises only for dlclose.
inline std::uint32_t unload_epoch = 0;

// Call it both before and after the change, since other threads and signal handlers go on.
void note_lost_access(std::uint64_t start, std::uint64_t size);
// Call it afterwards, since the library's destructors may take locks.
void note_unload();

// Even a thread's own stack may have guard pages in it, if a fiber's stack is a local variable.
bool can_read_stack(std::uint64_t address);

// The library that dlopen has put there. None for any other address, even in another module.
Ref late_object_at(std::uint64_t address);

// An address in a form that differs for each library that comes to lie there.
inline std::uint64_t stamped(std::uint64_t address, Ref late_object) {
  return address + late_object * 0x9e3779b97f4a7c15;
}
inline std::uint64_t stamped(std::uint64_t address) {
  return stamped(address, late_object_at(address));
}

// None if the object is one that the program has started with.
Ref if_late(Ref object);

}  // namespace arcprof::runtime
