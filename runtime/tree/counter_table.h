// The slots in which the inline hook counts untimed calls.
//
// Each hot function has a column, and each node with untimed callees a row: the hook finds its slot
// at handle + column, with no hash and no further load. Rows are sparse, so they are laid over one
// another wherever their slots do not clash. A node without a row is its own handle, and a probe
// from it lands on some other record, none of which can hold a key.
//
// A row that cannot take a new slot is copied elsewhere. The old one stays valid and keeps its
// counts, since open frames hold it, and a signal handler may have interrupted a hook that uses it.
#pragma once

#include "runtime/tree/child_table.h"

namespace arcprof::runtime {

using format::Slot;

// The value of Thread::current, and of a token, that stands for a node.
using Handle = std::uint64_t;

inline Slot& slot_at(std::uint32_t index) {
  return *reinterpret_cast<Slot*>(base_address + std::uint64_t{index} * sizeof(Slot));
}

inline Handle handle_of(const Node& node) {
  return node.row != 0 ? address_of(&slot_at(node.row)) : address_of(&node);
}

// Current where no node is: in a thread that has made no call, and below a call that was lost, so
// that no arc gets a wrong caller. It is the first file's header, which stays mapped.
inline Handle nowhere() { return base_address; }

// The node may be another thread's or process's. Null for nowhere().
inline Node* node_at(Handle handle) {
  if (handle == nowhere()) return nullptr;
  const auto& head = *reinterpret_cast<const Slot*>(handle);
  return head.key == Slot::kRowHead ? &at<Node>(head.target) : reinterpret_cast<Node*>(handle);
}

// From now on the inline hook counts this edge, and nothing times it. Does nothing if the slot
// would cost more space than the calls so far justify.
void stop_timing(const GlobalLock& guard, Thread& thread, abi::Descriptor& descriptor, Edge& first,
                 std::uint64_t calls);

}  // namespace arcprof::runtime
