// The records of the arc hook (abi.h), which counts the calls of a light build, and calls into
// libraries. docs/format.md explains them.
//
// An Arc says which call is meant, and any thread may count it. Each thread does so in a hash table
// of its own. A table that must grow is replaced by an empty one, and keeps its counts:
//
//   | ArcTable | key, calls | key, calls | ... | Ref | Ref | ... |
//        |                                        |
//        v                                        v
//      Thread                                    Arc --callee--> Function
//
// An arc's calls are the sum over all counters that name it.
#pragma once

#include "arcprof/internal/format.h"

namespace arcprof::format {

// The calls of one function from one return address.
struct Arc {
  static constexpr Kind kKind = Kind{32};
  static constexpr std::uint16_t kFromRoot = 1;  // no instrumented frame was open above the first

  Record record;
  Ref callee;
  Ref object;             // none for generated code
  std::uint64_t address;  // the object's own
  Ref node;               // the current context, unless the callee's hook is of a light build
  // For a callback: the place in instrumented code that has handed the callee to a library.
  Ref lender_object;
  std::uint64_t lender_address;
};

struct ArcCounter {
  std::uint64_t key;  // runtime only
  std::uint64_t calls;
};

// Followed by its counters, and then by the Arc of each, or none.
struct ArcTable {
  static constexpr Kind kKind = Kind{33};

  Record record;
  std::uint32_t mask;  // twice the highest index
  Ref thread;
  Ref earlier;           // runtime only
  std::uint32_t used;    // runtime only
  std::uint64_t misses;  // runtime only

  [[nodiscard]] std::uint64_t size() const { return std::uint64_t{mask} / 2 + 1; }
  [[nodiscard]] bool is_whole() const {
    return sizeof(ArcTable) + size() * (sizeof(ArcCounter) + sizeof(Ref)) <= record.size;
  }
  ArcCounter* counters() { return reinterpret_cast<ArcCounter*>(this + 1); }
  Ref* arcs() { return reinterpret_cast<Ref*>(counters() + size()); }
};

static_assert(sizeof(ArcTable) == abi::kArcTableCounters && sizeof(ArcCounter) == 16);

}  // namespace arcprof::format
