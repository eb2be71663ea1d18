#include "runtime/hooks/region_names.h"

#include "runtime/base/text.h"
#include "runtime/modules/functions.h"

namespace arcprof::runtime {
namespace {

// A program that names each request apart must not make its profile grow for ever.
constexpr std::size_t kMostNames = 8192;
constexpr char kOtherNames[] = "[other regions]";
constexpr std::size_t kLongestName = 479;
constexpr std::size_t kPlaces = 2 * kMostNames;

struct Name {
  abi::Descriptor descriptor;
  Ref function;
  char no_file[4];
  char text[kLongestName + 1];
};

// Entries never change once they are in `places`, so a search needs no lock.
struct Table {
  Name* places[kPlaces];
  std::size_t count;
  Name names[kMostNames + 1];
};

Table* table = nullptr;

bool matches(const Name& known, const char* text) {
  for (std::size_t at = 0; at < kLongestName; ++at) {
    if (known.text[at] != text[at]) return false;
    if (text[at] == '\0') break;
  }
  return true;
}

// The name's place, or else the empty one where it belongs.
Name*& place_of(const char* text) {
  std::uint64_t hash = 0;
  for (std::size_t at = 0; at < kLongestName && text[at] != '\0'; ++at)
    hash = mix(hash, static_cast<unsigned char>(text[at]));
  for (;; ++hash) {
    Name*& place = table->places[hash % kPlaces];
    const Name* known = format::read_shared(place);
    if (known == nullptr || matches(*known, text)) return place;
  }
}

Name* add_name(const GlobalLock& guard, const char* text, std::uint64_t code) {
  if (table == nullptr)
    __atomic_store_n(&table, static_cast<Table*>(map_private(sizeof(Table))), __ATOMIC_RELEASE);
  if (table == nullptr) return nullptr;
  if (place_of(text) == nullptr && table->count >= kMostNames) text = kOtherNames;
  Name*& place = place_of(text);
  if (place != nullptr) return place;

  Name& name = table->names[table->count];
  name.descriptor = {0, offsetof(Name, text), offsetof(Name, no_file), 0, 0};
  const std::size_t length = length_of(text);
  *copy_bytes(name.text, text, length < kLongestName ? length : kLongestName) = '\0';
  name.function = register_function(guard, name.descriptor, code);
  if (name.function == 0) return nullptr;
  auto& function = at<format::Function>(name.function);
  function.record.flags = format::Function::kRegion;
  function.start = function.size = 0;
  ++table->count;
  __atomic_store_n(&place, &name, __ATOMIC_RELEASE);
  return &name;
}

}  // namespace

abi::Descriptor* describe_region(const char* text, std::uint64_t code) {
  Name* name =
      format::read_shared(table) != nullptr ? format::read_shared(place_of(text)) : nullptr;
  // The place was empty a moment ago, and another thread may have given it to another name.
  if (name == nullptr || !matches(*name, text)) name = add_name(GlobalLock(), text, code);
  if (name == nullptr) return nullptr;
  if (is_inherited(read_once(name->function))) {  // the entry hook would take it for a function
    const GlobalLock guard;
    const Ref own = import_function(guard, name->function);
    if (own == 0) return nullptr;
    name->function = own;
  }
  return &name->descriptor;
}

}  // namespace arcprof::runtime
