#include "runtime/tree/child_table.h"

namespace arcprof::runtime {
namespace {

bool grow(const Exclusive& guard, Node& caller) {
  Callees* old = caller.callees != 0 ? &at<Callees>(caller.callees) : nullptr;
  const std::size_t size = old != nullptr ? std::size_t{2} * old->record.size : format::kUnit;
  auto* fresh = allocate<Callees>(guard, size - sizeof(Callees));
  if (fresh == nullptr) return false;
  fresh->capacity = static_cast<std::uint32_t>((size - sizeof(Callees)) / sizeof(Callees::Entry));
  if (old != nullptr) {
    for (const Callees::Entry& entry : *old) {
      if (entry.function != 0) fresh->place_of(entry.function) = entry;
    }
    fresh->used = old->used;
  }
  caller.callees = ref_of(fresh);
  return true;
}

}  // namespace

bool add_edge(const Exclusive& guard, Node& caller, std::uint32_t function, Ref edge) {
  const bool crowded = caller.callees == 0 || at<Callees>(caller.callees).used >=
                                                  at<Callees>(caller.callees).capacity * 3 / 4;
  if (crowded && !grow(guard, caller)) return false;
  publish(guard);
  auto& callees = at<Callees>(caller.callees);
  callees.place_of(function) = {function, edge};
  ++callees.used;
  return true;
}

}  // namespace arcprof::runtime
