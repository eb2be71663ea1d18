#include "runtime/tree/child_table.h"

#include "runtime/tree/invariants.h"

namespace arcprof::runtime {
namespace {

bool grow(const GlobalLock& guard, Node& caller) {
  ChildTable* old = caller.child_table != 0 ? &at<ChildTable>(caller.child_table) : nullptr;
  const std::size_t size = old != nullptr ? std::size_t{2} * old->record.size : format::kUnit;
  auto* fresh = allocate<ChildTable>(guard, size - sizeof(ChildTable));
  if (fresh == nullptr) return false;
  fresh->capacity =
      static_cast<std::uint32_t>((size - sizeof(ChildTable)) / sizeof(ChildTable::Entry));
  if (old != nullptr) {
    for (const ChildTable::Entry& entry : *old) {
      if (entry.function != 0) fresh->place_of(entry.function) = entry;
    }
    fresh->used = old->used;
  }
  caller.child_table = ref_of(fresh);
  return true;
}

}  // namespace

bool add_edge(const GlobalLock& guard, Node& caller, std::uint32_t function, Ref edge) {
  const bool crowded =
      caller.child_table == 0 || at<ChildTable>(caller.child_table).used >=
                                     at<ChildTable>(caller.child_table).capacity * 3 / 4;
  if (crowded && !grow(guard, caller)) return false;
  publish(guard);
  auto& children = at<ChildTable>(caller.child_table);
  children.place_of(function) = {function, edge};
  ++children.used;
  check_invariants(guard, caller);
  check_invariants(guard, at<Node>(at<Edge>(edge).callee));
  return true;
}

}  // namespace arcprof::runtime
