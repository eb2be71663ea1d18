#include "runtime/tree/counter_table.h"

#include <algorithm>

#include "runtime/base/intern_table.h"
#include "runtime/base/settings.h"
#include "runtime/modules/timed_names.h"
#include "runtime/tree/invariants.h"

namespace arcprof::runtime {
namespace {

constexpr std::uint32_t kMostColumns = 1 << 17;
constexpr std::uint32_t kFewestSharedSlots = 127;
constexpr std::uint32_t kMostTries = 256;
constexpr std::uint64_t kCallsPerCopiedSlot = 4;
// A row with a slot in every so many columns gets space to itself, so that it need not move again.
constexpr std::uint32_t kColumnsPerSlotAlone = 24;
constexpr std::uint32_t kFewestSlotsAlone = 8;

std::uint32_t last_column = 0;  // column 0 is the row's head

// The low half is the column in bytes. The copy above it keeps keys apart when a thread's address
// is added, and the top bit keeps them apart from every count, time and address in the file.
constexpr std::uint64_t key_of(std::uint32_t column) {
  return std::uint64_t{1} << 63 | std::uint64_t{column} << 40 | column * sizeof(Slot);
}

std::uint32_t column_of(std::uint64_t key) {
  return static_cast<std::uint32_t>(key) / sizeof(Slot);
}
std::uint32_t index_of(const Slot* slot) {
  return static_cast<std::uint32_t>((address_of(slot) - base_address) / sizeof(Slot));
}

bool assign_column(const GlobalLock& guard, abi::Descriptor& descriptor) {
  if (descriptor.key != 0) return true;
  const InternKey key{InternKind::kColumn, 0,
                      descriptor.number};  // known if its library was loaded before
  std::uint32_t column = find_interned(guard, key);
  if (column == 0) {
    column = last_column + 1;
    if (column == kMostColumns || !keep_readable(guard, (column + 1) * sizeof(Slot)) ||
        !intern(guard, key, column)) {
      return false;
    }
    last_column = column;
  }
  __atomic_store_n(&descriptor.key, key_of(column), __ATOMIC_RELEASE);
  return true;
}

// Calls visit(edge, column) for each of the node's untimed edges.
template <typename Visit>
void for_each_untimed(const Thread& thread, const Node& node, Visit visit) {
  for (const ChildTable::Entry& entry : at<ChildTable>(node.child_table)) {
    if (entry.function == 0 || at<Edge>(entry.edge).slot == 0) continue;
    auto& edge = at<Edge>(entry.edge);
    visit(edge, column_of(slot_at(edge.slot).key - address_of(&thread)));
  }
}

void fill_slot(const Thread& thread, Slot* row, Edge& edge, std::uint32_t column) {
  auto& callee = at<Node>(edge.callee);
  const std::uint64_t checked = thread.tracks_fibers ? kCheckedKey : 0;
  const std::uint64_t suspended = edge.slot != 0 ? slot_at(edge.slot).key & kSuspendedKey : 0;
  row[column] = {(key_of(column) + address_of(&thread)) | checked | suspended, 0, handle_of(callee),
                 ref_of(&edge), callee.slots};
  edge.slot = callee.slots = index_of(&row[column]);
  ++row->link;
}

struct Space {
  Slot* begin = nullptr;
  Slot* end = nullptr;
};

Space make_space(const GlobalLock& guard, std::uint32_t slots) {
  auto* block = allocate<format::Slots>(guard, (slots | 1) * sizeof(Slot));
  if (block == nullptr) return {};
  publish(guard);
  auto* begin = reinterpret_cast<Slot*>(tail_of(*block));
  return {begin, begin + (slots | 1)};
}

// Space for a row in which `column` and the node's others are free.
Space share_space(const GlobalLock& guard, Thread& thread, const Node& node, std::uint32_t column) {
  std::uint32_t widest = column;
  for_each_untimed(thread, node,
                   [&](Edge&, std::uint32_t other) { widest = std::max(widest, other); });
  Slot* row = thread.free_slots;
  for (std::uint32_t tries = 0; tries < kMostTries && thread.slots_end - row > widest;
       ++tries, ++row) {
    bool fits = row[0].key == 0 && row[column].key == 0;
    if (fits)
      for_each_untimed(thread, node,
                       [&](Edge&, std::uint32_t other) { fits &= row[other].key == 0; });
    if (!fits) continue;
    thread.free_slots = row + 1;
    return {row, thread.slots_end};
  }
  const Space space = make_space(guard, std::max(4 * widest, kFewestSharedSlots));
  if (space.begin != nullptr) {
    thread.free_slots = space.begin + 1;
    thread.slots_end = space.end;
  }
  return space;
}

// Returns the new row, or null.
Slot* move_row(const GlobalLock& guard, Thread& thread, Node& node, std::uint32_t column,
               std::uint64_t calls) {
  const std::uint32_t count = node.row != 0 ? slot_at(node.row).link : 0;
  const bool alone = count >= kFewestSlotsAlone && count * kColumnsPerSlotAlone >= last_column;
  if (budget_used() > settings.max_memory || (!alone && calls < count * kCallsPerCopiedSlot))
    return nullptr;
  const Space space = alone ? make_space(guard, last_column + last_column / 2 + 1)
                            : share_space(guard, thread, node, column);
  if (space.begin == nullptr) return nullptr;

  // A head's `next` is the end of its space, and its `link` the number of its slots.
  *space.begin = {Slot::kRowHead, 0, address_of(space.end), ref_of(&node), 0};
  node.row = index_of(space.begin);
  for_each_untimed(thread, node, [&](Edge& edge, std::uint32_t other) {
    fill_slot(thread, space.begin, edge, other);
  });
  for (std::uint32_t slot = node.slots; slot != 0; slot = slot_at(slot).link)
    slot_at(slot).next = handle_of(node);
  return space.begin;
}

// An mcount frame may be gone while its node is current. With a row, no hook would come to look.
void count_without_row(const GlobalLock& guard, const Thread& thread, Edge& first) {
  Slot* slot = make_space(guard, 1).begin;
  if (slot == nullptr) return;
  auto& callee = at<Node>(first.callee);
  // The key is that of a descriptor which has none.
  *slot = {address_of(&thread), 0, handle_of(callee), ref_of(&first), callee.slots};
  first.slot = callee.slots = index_of(slot);
}

}  // namespace

void stop_counting_inline(const GlobalLock& /*guard*/, const Thread& thread, Ref caller) {
  live_file().for_each<Node>([&](const Node& node) {
    if (node.thread != thread.self) return;
    for (std::uint32_t slot = node.slots; slot != 0; slot = slot_at(slot).link) {
      const auto& from = at<Node>(at<Edge>(slot_at(slot).target).caller);
      if (caller == kEveryCaller || frame_of(from).function == caller)
        slot_at(slot).key |= kCheckedKey;
    }
  });
}

void suspend_slots(const Edge& first) {
  constexpr int kMostSearched = 32;  // a shared node has a slot for each of very many callers
  slot_at(first.slot).key |= kSuspendedKey;
  std::uint32_t slot = slot_at(first.slot).link;
  for (int left = kMostSearched; slot != 0 && left != 0; slot = slot_at(slot).link, --left) {
    if (slot_at(slot).target == ref_of(&first)) slot_at(slot).key |= kSuspendedKey;
  }
}

void stop_timing(const GlobalLock& guard, Thread& thread, abi::Descriptor& descriptor, Edge& first,
                 std::uint64_t calls) {
  if (first.slot != 0 || is_always_timed(at<Node>(first.callee))) return;
  if (is_mcount_function(at<Node>(first.caller))) return count_without_row(guard, thread, first);
  if (!assign_column(guard, descriptor)) return;
  const std::uint32_t column = column_of(descriptor.key);
  auto& caller = at<Node>(first.caller);
  Slot* row = caller.row != 0 ? &slot_at(caller.row) : nullptr;
  if (row == nullptr || address_of(row + column) >= row->next || row[column].key != 0) {
    row = move_row(guard, thread, caller, column, calls);
  }
  if (row != nullptr) fill_slot(thread, row, first, column);
  check_invariants(guard, caller);
}

}  // namespace arcprof::runtime
