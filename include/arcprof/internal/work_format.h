// How a work build counts how often each piece of its code runs. docs/format.md explains the
// records.
//
// A function has a vector of counters for each of its calling contexts, or in a light build for
// each thread. Its frame keeps the address of a "cell", which holds that of the vector. Cells are
// in private memory, so that a forked child can lead its open frames away from its parent's file.
//
//   in the entry hook, which has the thread at hand if it counts the call inline:
//     counters = 0
//     if (work.key != 0)
//       cell     = work.key + thread->current / 4      // one table has room for every context
//       counters = *cell
//   after it:
//     if (counters == 0 and work.tls_offset != 0)
//       thread = *(thread pointer + work.tls_offset), and look as above
//     if (counters == 0)  link.library_call(kFindCell, &work), and look once more
//     if (counters == 0)  cell = one that leads to counters which nobody reads
//   at each counter:
//     counters = *cell                                 // only if a call may have come before
//     counters[index]++
//
// A light function's cell is in the thread's own CellTable, at origin + work.key, if that key is
// below its limit.
//
// Only some pieces have a counter. The function's layout tells how to derive the others, and which
// source lines each piece holds:
//
//   WorkCounters --layout--> WorkLayout --function--> Function
//        |--> Thread, Node
#pragma once

#include "arcprof/internal/format.h"

namespace arcprof::abi {

// One for each function of a work build. The distances are from its start.
struct WorkDescriptor {
  std::int64_t tls_offset;  // 0 until the runtime has seen it
  std::uint64_t key;        // 0 until then too
  std::int32_t function;    // the distance to its Descriptor
  std::int32_t layout;      // the distance to that
  std::uint32_t layout_size;
  std::uint32_t counters;
};

// The handles of contexts are multiples of 32, and a table has 8 bytes for each.
inline constexpr int kHandleShift = 2;

// It only ever grows.
struct CellTable {
  std::uint64_t limit;
  std::uint64_t origin;
};

inline constexpr int kThreadLightCells = 96;  // a byte offset

inline constexpr std::uint32_t kMostWorkCounters = 1 << 22;  // in one function

}  // namespace arcprof::abi

namespace arcprof::format {

// Followed by the layout, which is a series of unsigned LEB128 numbers. Each list starts with its
// length, and "id" means an index plus one, or 0 for none.
//
//   vertices  their number
//   edges     from, to, WorkCount
//   texts     size, bytes
//   places    the texts of the function and the file, line, the id of the place that inlines it
//   items     WorkItem, edge, the id of a place, value
//
// An edge is a straight piece of code or a branch. As much flows into each vertex as out of it, and
// the derived edges form a forest.
struct WorkLayout {
  static constexpr Kind kKind = Kind{40};

  Record record;
  Ref function;
  std::uint32_t size;
};

// Where the number of an edge's runs comes from.
enum class WorkCount : std::uint8_t {
  kDerived,
  kCounter,  // the next one
  kCalls,    // those of the context
};

// What an edge holds at one place. For the first three the value is a number of instructions.
enum class WorkItem : std::uint8_t {
  kInstructions,   // which do not show that their line ran
  kLine,           // a line ran as often as the busiest edge that has it
  kRewrittenLine,  // the optimiser has copied or vectorised it, so its count is not the source's
  kInlinedCall,    // the place is the first line of the inlined function
  kUncountedCall,  // the same for a piece of a function whose start cannot be told
  kCall,           // the value is the id of the callee's symbol; none for an indirect call
};

// Followed by its counters.
struct WorkCounters {
  static constexpr Kind kKind = Kind{41};

  Record record;
  Ref layout;
  Ref thread;
  Ref node;  // none for a light function
  std::uint32_t size;

  [[nodiscard]] bool is_whole() const {
    return sizeof(WorkCounters) + std::uint64_t{size} * 8 <= record.size;
  }
  std::uint64_t* counters() { return reinterpret_cast<std::uint64_t*>(this + 1); }
};

static_assert(sizeof(WorkCounters) % 8 == 0);

}  // namespace arcprof::format
