#include "runtime/tables.h"

#include <algorithm>

namespace arcprof::runtime {
namespace {

constexpr std::uint64_t kCollisionsPerSlot = 16;  // the space that missed calls can buy
constexpr std::uint64_t kMostSlotsForSpeed = 4096;

std::uint32_t slot_count(const Table& table) { return table.mask / sizeof(Slot) + 1; }

Slot& free_slot_from(Table& table, std::uint64_t position) {
  while (slot_at(table, position).function != 0) position += sizeof(Slot);
  return slot_at(table, position);
}

// Untimed edges get the first pick of home slots.
void copy_slots(const Thread& thread, Table& from, Table& to) {
  for (const bool first_pick : {true, false}) {
    for (std::uint64_t position = 0; position <= from.mask; position += sizeof(Slot)) {
      const Slot& slot = slot_at(from, position);
      if (slot.function == 0) continue;
      const std::uint64_t home = slot_key(thread, slot.function);
      const std::uint32_t at_home = slot_at(to, home).function;
      if (first_pick ? slot.key != 0 && at_home == 0 : at_home != slot.function) {
        free_slot_from(to, home) = {slot.key, 0, slot.next, slot.edge, slot.function};
      }
    }
  }
  to.used = from.used;
}

bool replace_table(const Exclusive& guard, Thread& thread, Node& node, std::uint32_t slots) {
  Table* fresh = make_table(guard, node, slots);
  if (fresh == nullptr) return false;
  auto& old = at<Table>(node.table);
  copy_slots(thread, old, *fresh);
  publish(guard);
  node.table = ref_of(fresh);

  // Open frames still hold the old table. With no key left it sends them to the runtime, once.
  old.owner = 0;
  for (std::uint64_t position = 0; position <= old.mask; position += sizeof(Slot)) {
    slot_at(old, position).key = 0;
  }
  for (Ref edge = node.untimed_edges; edge != 0; edge = at<Edge>(edge).next_untimed) {
    auto& callers_table = at<Table>(at<Node>(at<Edge>(edge).caller).table);
    const std::uint32_t number = at<format::Function>(node.function).number;
    find_slot(thread, callers_table, number).slot->next = address_of(fresh);
  }
  return true;
}

bool shares_home(Table& table, std::uint32_t number, std::uint64_t slots) {
  for (std::uint64_t position = 0; position <= table.mask; position += sizeof(Slot)) {
    const Slot& other = slot_at(table, position);
    if (other.key != 0 && other.function != number && (other.function ^ number) % slots == 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

Table* make_table(const Exclusive& guard, const Node& node, std::uint32_t slots) {
  auto* table = allocate<Table>(guard, slots * sizeof(Slot));
  if (table == nullptr) return nullptr;
  table->mask = (slots - 1) * sizeof(Slot);
  table->node = ref_of(&node);
  table->owner = node.thread;
  return table;
}

bool add_slot(const Exclusive& guard, Thread& thread, Node& caller, std::uint32_t number,
              Ref edge) {
  const std::uint32_t slots = slot_count(at<Table>(caller.table));
  const bool crowded = at<Table>(caller.table).used >= slots - slots / 8;
  if (crowded && !replace_table(guard, thread, caller, std::max(2 * slots, 4U))) return false;
  publish(guard);
  auto& table = at<Table>(caller.table);
  free_slot_from(table, slot_key(thread, number)) = {0, 0, 0, edge, number};
  ++table.used;
  return true;
}

void stop_timing(const Exclusive& /*guard*/, Thread& thread, Node& caller, std::uint32_t number) {
  auto& table = at<Table>(caller.table);
  Slot* slot = find_slot(thread, table, number).slot;
  if (slot->key != 0) return;
  Slot& home = slot_at(table, slot_key(thread, number));
  if (home.key == 0) {
    std::swap(home.edge, slot->edge);
    std::swap(home.function, slot->function);
    slot = &home;
  }
  auto& edge = at<Edge>(slot->edge);
  auto& callee = at<Node>(edge.callee);
  edge.next_untimed = callee.untimed_edges;
  callee.untimed_edges = slot->edge;
  slot->next = table_address(callee);
  slot->key = slot_key(thread, number);
}

void resolve_collision(const Exclusive& guard, Thread& thread, Node& caller, std::uint32_t number) {
  auto& table = at<Table>(caller.table);
  const std::uint64_t most = std::max<std::uint64_t>(
      std::min(table.collisions / kCollisionsPerSlot, kMostSlotsForSpeed), 4ULL * table.used);
  for (std::uint32_t slots = 2 * slot_count(table); slots <= most; slots *= 2) {
    if (!shares_home(table, number, slots)) {
      replace_table(guard, thread, caller, slots);
      return;
    }
  }
}

}  // namespace arcprof::runtime
