// A node's table of callees: open addressing, of which the inline hook tries only the home slot.
//
// A signal handler may change a table while the interrupted hook is using one of its slots. So an
// untimed slot never moves: a table that must grow is replaced, and the old one keeps its counts.
#pragma once

#include "runtime/functions.h"
#include "runtime/thread_state.h"

namespace arcprof::runtime {

using format::Edge;
using format::Node;
using format::Slot;
using format::Table;

inline Table& table_at(std::uint64_t address) { return *reinterpret_cast<Table*>(address); }
inline std::uint64_t table_address(const Node& node) { return address_of(&at<Table>(node.table)); }

inline std::uint64_t slot_key(const Thread& thread, std::uint32_t number) {
  return key_of(number) + address_of(&thread);
}

// `position` is in bytes, and wraps around.
inline Slot& slot_at(Table& table, std::uint64_t position) {
  return *reinterpret_cast<Slot*>(tail_of(table) + (position & table.mask));
}

struct Found {
  Slot* slot = nullptr;
  Ref edge = 0;  // read together with the function, since a timed slot may move
};

inline Found find_slot(const Thread& thread, Table& table, std::uint32_t number) {
  const std::uint64_t home = slot_key(thread, number);
  for (std::uint64_t step = 0; step <= table.mask; step += sizeof(Slot)) {
    Slot& slot = slot_at(table, home + step);
    using Pair [[gnu::may_alias]] = std::uint64_t;
    const Pair both = *reinterpret_cast<const volatile Pair*>(&slot.edge);
    if (both >> 32 == 0) break;
    if (both >> 32 == number) return {&slot, static_cast<Ref>(both)};
  }
  return {};
}

// An empty table, not yet the node's. Null if the file is full.
Table* make_table(const Exclusive& guard, const Node& node, std::uint32_t slots);

bool add_slot(const Exclusive& guard, Thread& thread, Node& caller, std::uint32_t number, Ref edge);

// From now on the inline hook counts this edge, and nothing times it.
void stop_timing(const Exclusive& guard, Thread& thread, Node& caller, std::uint32_t number);

// Grows the table until this untimed edge has its home slot, if its collisions justify the space.
void resolve_collision(const Exclusive& guard, Thread& thread, Node& caller, std::uint32_t number);

}  // namespace arcprof::runtime
