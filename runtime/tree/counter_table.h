// The table in which the inline hook counts the calls that are no longer timed. It is a sparse
// matrix, stored by row displacement.
//
// Each hot function has a column, and each node with untimed callees has a row. The hook finds its
// slot at row + column, with no hash and no further load. Rows are mostly empty, so they are laid
// over one another wherever their slots do not clash:
//
//   row of node A    | head |      |      | f    |      |      |       f has column 3
//   row of node B           | head | g    |      | f    |      |       g has column 1
//   in memory        | A    | B    | B>g  | A>f  | B>f  |      |
//
// A slot's key names its column and its thread, so a probe that lands on another row's slot misses,
// and the hook calls the runtime. A node without a row uses its own address as one. A probe from
// there lands on some other record, none of which can hold a key.
//
// A row that cannot take a new slot is copied elsewhere. The old one stays valid and keeps its
// counts, since open frames hold it, and a signal handler may have interrupted a hook that uses it.
#pragma once

#include "runtime/tree/child_table.h"

namespace arcprof::runtime {

using format::Slot;

// Stands for a node in Thread::current and in a token. It is the address of the node's row, or of
// the node itself if it has none.
using Handle = std::uint64_t;

inline Slot& slot_at(std::uint32_t index) {
  return *reinterpret_cast<Slot*>(base_address + std::uint64_t{index} * sizeof(Slot));
}

inline Handle handle_of(const Node& node) {
  return node.row != 0 ? address_of(&slot_at(node.row)) : address_of(&node);
}

// The handle of no node. It is current in a thread that has made no call, and below a call that was
// lost, so that no arc gets a wrong caller. It is the address of the first file's header, which
// stays mapped.
inline Handle nowhere() { return base_address; }

// The node may be another thread's or process's. Null for nowhere().
inline Node* node_at(Handle handle) {
  if (handle == nowhere()) return nullptr;
  const auto& head = *reinterpret_cast<const Slot*>(handle);
  return head.key == Slot::kRowHead ? &at<Node>(head.target) : reinterpret_cast<Node*>(handle);
}

// A slot's key has this bit if the inline hook must always miss it: see hooks/fibers.h.
inline constexpr std::uint64_t kCheckedKey = std::uint64_t{1} << 61;

// Sets that bit in the thread's slots: in all, or in those of one function's calls. None stands for
// the root.
inline constexpr Ref kEveryCaller = ~Ref{0};
void stop_counting_inline(const GlobalLock& guard, const Thread& thread, Ref caller = kEveryCaller);

// A slot's key has this bit while the inline hook is to miss it: see retiming.h.
inline constexpr std::uint64_t kSuspendedKey = std::uint64_t{1} << 62;

inline bool is_suspended(const Slot& slot) { return (read_once(slot.key) & kSuspendedKey) != 0; }
// Those in old rows too. They stay so, since a miss moves a frame on to the newest row.
void suspend_slots(const Edge& first);
inline void resume_slot(const Edge& first) { slot_at(first.slot).key &= ~kSuspendedKey; }

// From now on the inline hook counts this edge, and nothing times it. Does nothing if the slot
// would cost more space than the calls so far justify.
void stop_timing(const GlobalLock& guard, Thread& thread, abi::Descriptor& descriptor, Edge& first,
                 std::uint64_t calls);

}  // namespace arcprof::runtime
