// A hash table that finds a record which was written before, so that the runtime does not write it
// twice. One table serves every kind of record, since the kind is part of the key.
//
// It lies in private memory and needs the lock. No reader of the profile needs it, and a forked
// child starts with an empty one.
#pragma once

#include <cstdint>

#include "runtime/base/global_lock.h"

namespace arcprof::runtime {

// Each comment says what the key is made of, and what it leads to.
enum class InternKind : std::uint8_t {
  kFile = 1,        // (the number of a copy, a file's identity) -> Object
  kImportedObject,  // the parent process's Object -> ours
  kDescriptor,      // a descriptor's place in a file -> Function::number
  kFunction,        // Function::number -> Function
  kColumn,          // Function::number -> its column in every row
  kFolded,          // (recursion, Function::number) -> Node
  kAdopted,         // (thread, another thread's Node) -> its own
  kSample,          // (Node, address and way there) -> Sample
  kExcerpt,         // (Node, function and return addresses) -> the Sample that has their excerpt
  kStackChunk,      // a hash of stack words -> StackChunk
  kMerged,          // (the Node above merged paths, Function) -> Node
  kRecursive,       // Function -> 1, if it has called itself through another
  kWorkLayout,      // Function -> WorkLayout
  kWorkCounters,    // (Node or thread, WorkLayout) -> WorkCounters
  kProbe,           // Edge -> Probe
  kArc,             // (Function, where it is called from) -> Arc
  kCallsLight,      // (thread, Function) -> 1, if the thread has seen it call light code
};

struct InternKey {
  InternKind kind;
  std::uint32_t scope;
  std::uint64_t item;
};

// 0 if there is none.
std::uint32_t find_interned(const GlobalLock& guard, const InternKey& key);
// False if memory has run out.
bool intern(const GlobalLock& guard, const InternKey& key, std::uint32_t value);
void clear_intern_table(const GlobalLock& guard);

}  // namespace arcprof::runtime
