// Finds a node's first edge to a function. Each node that has made a call has a small
// open-addressed hash table in the profile, which only its own thread uses.
//
//   Node::child_table --> | ChildTable | function, edge | 0, 0 | function, edge | ... |
//                                                    '--> Edge --next_site--> Edge
//
// An entry never changes, and a table that must grow is replaced by a copy. So a signal handler may
// add to it in the middle of a search.
#pragma once

#include "runtime/modules/functions.h"
#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

using format::Edge;
using format::Node;

inline bool is_system_site(const Node& node) {
  return (node.record.flags & Node::kSystemSite) != 0;
}

inline abi::Wait wait_of(const Node& site) {
  return static_cast<abi::Wait>(site.record.flags >> Node::kWaitShift);
}

// Whether it stands for the outermost activations of a function on one path.
inline bool is_outermost(const Node& node) {
  return (node.record.flags & (Node::kSystemSite | Node::kRecursive | Node::kOverflow)) == 0;
}

// A signal handler on the same thread may be setting another.
inline void set_flag(Node& node, std::uint16_t flag) {
  if ((node.record.flags & flag) == 0)
    __atomic_fetch_or(&node.record.flags, flag, __ATOMIC_RELAXED);
}

inline bool is_region(const Node& node) {
  return node.function != 0 &&
         (at<format::Function>(node.function).record.flags & format::Function::kRegion) != 0;
}

// The nearest node at or above this one that is a function's, since system sites and regions have
// no code of their own.
inline const Node& frame_of(const Node& node) {
  const Node* next = &node;
  while (is_system_site(*next) || is_region(*next)) next = &at<Node>(next->parent);
  return *next;
}

struct ChildTable {
  static constexpr format::Kind kKind = format::Kind::kPrivate;
  struct Entry {
    std::uint32_t function;  // Function::number; 0 in an empty entry
    Ref edge;
  };

  format::Record record;
  std::uint32_t capacity;  // of the entries that follow
  std::uint32_t used;

  Entry* begin() { return reinterpret_cast<Entry*>(this + 1); }
  Entry* end() { return begin() + capacity; }

  // The function's entry, or else the empty one where it belongs.
  Entry& place_of(std::uint32_t function) {
    Entry* entry = begin() + (std::uint64_t{function * 0x9e3779b9U} * capacity >> 32);
    while (entry->function != function && entry->function != 0) {
      if (++entry == end()) entry = begin();
    }
    return *entry;
  }
};

// None if there is none yet.
inline Ref find_edge(const Node& caller, std::uint32_t function) {
  if (caller.child_table == 0) return 0;
  const ChildTable::Entry& entry = at<ChildTable>(caller.child_table).place_of(function);
  compiler_barrier();
  return function != 0 && entry.function == function ? entry.edge : 0;
}

// False if the file is full.
bool add_edge(const GlobalLock& guard, Node& caller, std::uint32_t function, Ref edge);

}  // namespace arcprof::runtime
