#include "runtime/locks/lock_names.h"

#include <dlfcn.h>

#include "runtime/base/append_only_map.h"
#include "runtime/base/settings.h"
#include "runtime/base/text.h"
#include "runtime/locks/memory_changes.h"
#include "runtime/modules/objects.h"

namespace arcprof::runtime {
namespace {

using format::Lock;
using format::LockKind;
using format::LockPlace;
using format::LockUse;

// The locks of a larger array are named like those on the heap.
constexpr std::uint64_t kMostVariables = 1024;

// A library that is loaded again gets its old names back. A forked child has objects of its own, so
// it never finds its parent's.
struct KnownVariable {
  std::uint64_t key;
  Ref lock;

  [[nodiscard]] std::uint64_t hash() const { return key; }
};

AppendOnlyMap<KnownVariable> known_variables;
AppendOnlyMap<LockUse> uses;
std::uint64_t variables = 0;

Ref add_lock(const GlobalLock& guard, LockKind kind, const LockPlace& place, Ref object = 0,
             std::uint64_t address = 0) {
  auto* lock = allocate<Lock>(guard);
  if (lock == nullptr) return 0;
  lock->record.flags = static_cast<std::uint16_t>(kind);
  lock->first_taken = ref_of(&place);
  lock->object = object;
  lock->address = address;
  publish(guard);
  return ref_of(lock);
}

// None if the lock lies in no executable or library.
Ref name_variable(std::uint64_t address, LockKind kind, const LockPlace& place) {
  dl_find_object found;  // NOLINT(*-member-init): clearing it would call memset
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return 0;
  const GlobalLock guard;
  Loaded loaded{};
  if (!find_loaded(guard, address, Hold::kRunning, loaded)) return 0;
  const std::uint64_t offset = address - loaded.mapping.bias;
  const std::uint64_t key = mix(mix(1, loaded.mapping.object), lock_key(offset, kind));
  const auto matches = [key](const KnownVariable& each) { return each.key == key; };
  if (const KnownVariable* known = known_variables.find(key, matches)) return known->lock;
  if (variables >= kMostVariables) return 0;
  variables += 1;
  const Ref lock = add_lock(guard, kind, place, loaded.mapping.object, offset);
  if (lock != 0) known_variables.add(guard, {key, lock});
  return lock;
}

// After a dlclose, the address may belong to another library, or to none.
[[gnu::noinline]] void check_object(LockEntry& entry, std::uint32_t epoch) {
  const Ref object = late_object_at(entry.address());
  if (read_once(entry.object) != object) {
    __atomic_store_n(&entry.name, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&entry.object, object, __ATOMIC_RELEASE);
  }
  __atomic_store_n(&entry.checked, epoch, __ATOMIC_RELEASE);
}

Ref name_by_place(LockKind kind, LockPlace& place) {
  if (place.named_lock == 0) place.named_lock = add_lock(GlobalLock(), kind, place);
  return place.named_lock;
}

[[gnu::noinline]] Ref give_name(LockEntry& entry, LockKind kind, LockPlace& place) {
  __atomic_store_n(&entry.object, late_object_at(entry.address()), __ATOMIC_RELEASE);
  Ref name = name_variable(entry.address(), kind, place);
  if (name == 0) name = name_by_place(kind, place);
  if (name == 0) return 0;
  if (Ref other = 0; !__atomic_compare_exchange_n(&entry.name, &other, name, false,
                                                  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    return other;
  }
  __atomic_fetch_add(&at<Lock>(name).instances, 1, __ATOMIC_RELAXED);
  return name;
}

[[gnu::noinline]] LockUse* add_use(std::uint64_t key, const LockPlace& place, Ref lock, Ref waker,
                                   std::uint16_t flags) {
  const GlobalLock guard;
  auto* use = budget_used() < settings.max_memory ? allocate<LockUse>(guard) : nullptr;
  if (use == nullptr) return nullptr;
  use->record.flags = flags;
  use->place = ref_of(&place);
  use->lock = lock;
  use->waker = waker;
  use->key = key;
  publish(guard);
  return uses.insert(guard, use) ? use : nullptr;
}

}  // namespace

Ref name_lock(LockEntry* entry, LockKind kind, LockPlace& place) {
  if (entry == nullptr) return name_by_place(kind, place);
  const std::uint32_t epoch = read_once(unload_epoch);
  if (__atomic_load_n(&entry->checked, __ATOMIC_ACQUIRE) != epoch) check_object(*entry, epoch);
  const Ref name = __atomic_load_n(&entry->name, __ATOMIC_ACQUIRE);
  return name != 0 ? name : give_name(*entry, kind, place);
}

void forget_name(LockEntry& entry) {
  const Ref name = __atomic_load_n(&entry.name, __ATOMIC_ACQUIRE);
  if (name != 0 && at<Lock>(name).object == 0) __atomic_store_n(&entry.name, 0, __ATOMIC_RELAXED);
}

LockUse* find_use(const LockPlace& place, Ref lock, Ref waker, std::uint16_t flags) {
  const std::uint64_t key = mix(place.key + flags, std::uint64_t{waker} << 32 | lock);
  LockUse* known = uses.find(key, [key](const LockUse& use) { return use.key == key; });
  return known != nullptr ? known : add_use(key, place, lock, waker, flags);
}

void forget_variables(const GlobalLock& /*guard*/) { variables = 0; }

}  // namespace arcprof::runtime
