#include "runtime/work/work_counters.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/base/intern_table.h"
#include "runtime/base/text.h"
#include "runtime/modules/functions.h"
#include "runtime/threads/current_context.h"

namespace arcprof::runtime {
namespace {

using abi::CellTable;
using format::WorkCounters;
using format::WorkLayout;

constexpr std::uint64_t kLeastTableSize = 1 << 14;
constexpr std::size_t kMostCells = std::size_t{1} << 27;  // a file has no more handles
constexpr std::size_t kCellsInChunk = 1 << 12;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
static_assert(offsetof(Thread, light_cells) == abi::kThreadLightCells &&
              sizeof(Slot) >> abi::kHandleShift == sizeof(void*));
#pragma GCC diagnostic pop

// An entry of a table. It never moves, since frames hold its address.
using Cell = std::uint64_t*;

struct UsedCell {
  Cell* cell;
  Ref record;  // none once a fork has left its frames behind
};

UsedCell** chunks = nullptr;
std::uint32_t used_cells = 0;
Cell* context_cells = nullptr;  // by handle
// For the frames that a forked child does not record. Mapping them only then might fail.
std::uint64_t* spare_counters = nullptr;
std::size_t spare_size = 0;
bool has_fibers = false;

UsedCell& used_cell(std::uint32_t index) {
  return chunks[index / kCellsInChunk][index % kCellsInChunk];
}

template <typename T>
bool ensure_mapped(T*& items, std::size_t count) {
  if (items == nullptr) items = static_cast<T*>(map_private(count * sizeof(T)));
  return items != nullptr;
}

bool keep_spare_counters(std::size_t count) {
  if (count <= spare_size) return true;
  const std::size_t size = std::max<std::size_t>(std::bit_ceil(count), kLeastTableSize);
  std::uint64_t* larger = nullptr;
  if (!ensure_mapped(larger, size)) return false;
  spare_counters = larger;
  spare_size = size;
  return true;
}

// A larger table starts empty, and the old one stays, since open frames hold its cells.
bool make_room(CellTable& table, std::uint64_t key) {
  if (key < table.limit) return true;
  const std::uint64_t size = std::max(4 * std::bit_floor(key), kLeastTableSize);
  const void* entries = map_private(size);
  if (entries == nullptr) return false;
  __atomic_store_n(&table.origin, address_of(entries), __ATOMIC_RELAXED);
  __atomic_store_n(&table.limit, size, __ATOMIC_RELEASE);
  return true;
}

Ref intern_layout(const GlobalLock& guard, Ref function, const void* bytes, std::uint32_t size) {
  const InternKey key{InternKind::kWorkLayout, function, 0};
  if (const Ref known = find_interned(guard, key)) return known;
  auto* layout = allocate<WorkLayout>(guard, size);
  if (layout == nullptr) return 0;
  layout->function = function;
  layout->size = size;
  copy_bytes(tail_of(*layout), bytes, size);
  intern(guard, key, ref_of(layout));
  return ref_of(layout);
}

// Returns false if the file is full.
bool fill_cell(const GlobalLock& guard, UsedCell& used, const WorkCounters& wanted) {
  if (wanted.layout == 0) return false;
  const InternKey key{InternKind::kWorkCounters, wanted.node != 0 ? wanted.node : wanted.thread,
                      wanted.layout};
  used.record = find_interned(guard, key);
  if (used.record == 0) {
    auto* record = allocate<WorkCounters>(guard, std::size_t{wanted.size} * 8);
    if (record == nullptr) return false;
    record->layout = wanted.layout;
    record->thread = wanted.thread;
    record->node = wanted.node;
    record->size = wanted.size;
    publish(guard);
    used.record = ref_of(record);
    intern(guard, key, used.record);
  }
  *used.cell = at<WorkCounters>(used.record).counters();
  return true;
}

// Null if there is no room for it. Leaves its key in the descriptor.
Cell* locate_cell(Thread& thread, abi::WorkDescriptor& descriptor, const abi::Descriptor& owner,
                  bool is_light) {
  if (is_light) {
    descriptor.key = owner.number * sizeof(Cell);
    if (!make_room(thread.light_cells, descriptor.key)) return nullptr;
    return reinterpret_cast<Cell*>(thread.light_cells.origin + descriptor.key);
  }
  if (!ensure_mapped(context_cells, address_space / sizeof(Slot))) return nullptr;
  __atomic_store_n(&descriptor.key, address_of(context_cells) - (base_address >> abi::kHandleShift),
                   __ATOMIC_RELEASE);
  return &context_cells[(thread.current - base_address) / sizeof(Slot)];
}

// Returns false if the work of this call is lost.
bool enter_cell(const GlobalLock& guard, Thread& thread, const Node& context,
                abi::WorkDescriptor& descriptor, const abi::Descriptor& owner) {
  const bool is_light = (read_once(owner.line) & abi::Descriptor::kLight) != 0;
  const Ref function = find_interned(guard, {InternKind::kFunction, 0, owner.number});
  if (function == 0 || (!is_light && context.function != function) || used_cells == kMostCells ||
      !ensure_mapped(chunks, kMostCells / kCellsInChunk) ||
      !ensure_mapped(chunks[used_cells / kCellsInChunk], kCellsInChunk) ||
      !keep_spare_counters(descriptor.counters)) {
    return false;
  }
  has_fibers |= (read_once(owner.line) & abi::Descriptor::kSwitchesStack) != 0;
  UsedCell& used = used_cell(used_cells);
  used.cell = locate_cell(thread, descriptor, owner, is_light);
  if (used.cell == nullptr) return false;
  // A library that is loaded again finds its cells filled.
  if (*used.cell == nullptr) {
    const char* bytes = reinterpret_cast<const char*>(&descriptor) + descriptor.layout;
    const Ref layout = intern_layout(guard, function, bytes, descriptor.layout_size);
    const Ref node = is_light ? 0 : ref_of(&context);
    if (!fill_cell(guard, used, {{}, layout, thread.self, node, descriptor.counters})) return false;
    __atomic_store_n(&used_cells, used_cells + 1, __ATOMIC_RELEASE);  // another thread may fork
  }
  const auto offset = static_cast<std::int64_t>(address_of(&tls.thread) - cpu::thread_pointer());
  __atomic_store_n(&descriptor.tls_offset, offset, __ATOMIC_RELEASE);
  return true;
}

// Whether a frame in the parent's context may be on a stack of the thread that has forked.
bool may_be_open(const GlobalLock& guard, const Thread& thread, const Node& context) {
  if (has_fibers || at<Thread>(context.thread).tracks_fibers) return true;
  const Node* current = node_at(thread.current);
  if (current != nullptr && (current->record.flags & context.record.flags & Node::kOverflow) != 0)
    return true;
  const Node* group = &context;
  while ((group->record.flags & Node::kRecursive) != 0) group = &at<Node>(group->parent);
  return find_interned(guard, {InternKind::kAdopted, thread.self, ref_of(group)}) != 0;
}

void take_over_cell(const GlobalLock& guard, Thread& thread, UsedCell& used,
                    const WorkCounters& old) {
  auto& layout = at<WorkLayout>(old.layout);
  const Node* context =
      old.node != 0 ? own_node(guard, thread, address_of(&at<Node>(old.node))) : nullptr;
  const Ref function = import_function(guard, layout.function);
  if (function == 0 || (old.node != 0 && context == nullptr)) return;
  const Ref node = context != nullptr ? ref_of(context) : 0;
  const Ref copy = intern_layout(guard, function, tail_of(layout), layout.size);
  fill_cell(guard, used, {{}, copy, thread.self, node, old.size});
}

}  // namespace

void find_cell(Thread& thread, abi::WorkDescriptor& descriptor) {
  Node* context = find_node(thread, thread.current);
  if (context == nullptr || is_out_of_space()) return;  // the profile says that it has lost calls
  const auto& owner = *reinterpret_cast<const abi::Descriptor*>(
      reinterpret_cast<const char*>(&descriptor) + descriptor.function);
  run_as_overhead(thread, *context, [&](const GlobalLock& guard) {
    if (!enter_cell(guard, thread, *context, descriptor, owner) && !is_out_of_space())
      __atomic_fetch_add(&header->lost_calls, 1, __ATOMIC_RELAXED);
  });
}

void take_over_cells(const GlobalLock& guard, Thread* thread, Ref forker) {
  for (std::uint32_t index = 0; index < used_cells; ++index) {
    UsedCell& used = used_cell(index);
    const Ref record = std::exchange(used.record, 0);
    *used.cell = spare_counters;
    if (thread == nullptr || record == 0) continue;
    const auto& old = at<WorkCounters>(record);
    if (old.thread == forker && (old.node == 0 || may_be_open(guard, *thread, at<Node>(old.node))))
      take_over_cell(guard, *thread, used, old);
  }
}

}  // namespace arcprof::runtime
