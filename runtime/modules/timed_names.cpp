#include "runtime/modules/timed_names.h"

#include <algorithm>

#include "arcprof/internal/timed_names.h"
#include "runtime/base/settings.h"

namespace arcprof::runtime {
namespace {

constexpr std::size_t kRoomForLaterNames = 1000;

format::TimedNames* name_list = nullptr;
std::uint32_t length_marked = 0;

timed_names::Name listed_names() {
  if (name_list == nullptr) return {nullptr, nullptr};
  const std::size_t room = name_list->record.size - sizeof *name_list;
  const char* text = tail_of(*name_list);
  return {text, text + std::min<std::size_t>(format::read_shared(name_list->length), room)};
}

}  // namespace

void store_timed_names(const GlobalLock& guard) {
  const timed_names::Name names =
      settings.timed_names != nullptr ? timed_names::name_of(settings.timed_names) : listed_names();
  settings.timed_names = nullptr;
  const auto length = static_cast<std::uint32_t>(names.end - names.begin);
  name_list = static_cast<format::TimedNames*>(allocate_extra(
      guard, format::TimedNames::kKind, sizeof(format::TimedNames) + length + kRoomForLaterNames));
  if (name_list == nullptr) return;
  copy_bytes(tail_of(*name_list), names.begin, length);
  name_list->length = length;
  if (header->first_ref == 0) length_marked = length;
  publish(guard);
}

bool is_named_for_timing(const GlobalLock& /*guard*/, const char* symbol) {
  bool is_named = false;
  timed_names::for_each(listed_names(), [&](timed_names::Name name) {
    is_named = is_named || timed_names::matches(name, symbol);
  });
  return is_named;
}

bool has_new_timed_names() {
  return name_list != nullptr && read_once(name_list->length) != read_once(length_marked);
}

void mark_timed_functions(const GlobalLock& guard) {
  length_marked = format::read_shared(name_list->length);
  publish(guard);
  live_file().for_each<format::Function>([&](format::Function& function) {
    if (is_named_for_timing(guard, tail_of(function)))
      __atomic_fetch_or(&function.record.flags, format::Function::kAlwaysTimed, __ATOMIC_RELAXED);
  });
}

}  // namespace arcprof::runtime
