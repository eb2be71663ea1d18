#include "runtime/modules/functions.h"

#include <link.h>

#include <utility>

#include "runtime/base/intern_table.h"
#include "runtime/modules/light_functions.h"
#include "runtime/modules/objects.h"
#include "runtime/modules/startup_modules.h"
#include "runtime/modules/timed_names.h"

namespace arcprof::runtime {
namespace {

std::uint32_t last_number = abi::kWaitKinds;

std::uint64_t plus(const void* base, std::int32_t distance) {
  return address_of(base) + static_cast<std::uint64_t>(std::int64_t{distance});
}

std::uint16_t flags_in(std::uint32_t line) {
  using abi::Descriptor;
  using format::Function;
  static constexpr std::pair<std::uint32_t, std::uint16_t> kFlags[] = {
      {Descriptor::kHasJumped, Function::kHasJumped},
      {Descriptor::kSwitchesStack, Function::kSwitchesStack},
      {Descriptor::kLight, Function::kLight},
      {Descriptor::kLibrary, Function::kLibrary},
      {Descriptor::kJump, Function::kJump},
      {Descriptor::kCountsLibraryCalls, Function::kCountsLibraryCalls},
      {Descriptor::kMath, Function::kMath}};
  std::uint16_t flags = 0;
  for (const auto& [in_line, in_record] : kFlags) {
    if ((line & in_line) != 0) flags |= in_record;
  }
  return flags;
}

// Replaces the stub's module with the library's. A static executable holds both.
CodeRange find_library(const GlobalLock& guard, const char* symbol, Loaded& loaded) {
  const LibraryFunction function = find_library_function(symbol);
  if (function.start != 0 && find_loaded(guard, function.start, Hold::kRunning, loaded))
    return {function.start, function.start + function.size};
  if (_r_debug.r_ldbase != 0) loaded.mapping.object = 0;
  return {loaded.mapping.bias, loaded.mapping.bias};
}

}  // namespace

// Reads the one encoding that linkers write.
CodeRange function_around(const std::uint8_t* index, std::uint64_t code) {
  struct Layout {
    std::uint32_t version_and_encodings;
    std::int32_t eh_frame;
    std::uint32_t count;
  };
  struct Row {
    std::int32_t start;
    std::int32_t description;
  };
  struct Description {
    std::uint32_t length;
    std::uint32_t common_part;
    std::int32_t start;
    std::uint32_t size;
  };
  const auto* layout = reinterpret_cast<const Layout*>(index);
  if (layout == nullptr || layout->version_and_encodings != 0x3b031b01 || layout->count == 0)
    return {};
  const auto* row = reinterpret_cast<const Row*>(layout + 1);
  for (std::uint32_t count = layout->count; count > 1; count -= count / 2) {
    if (plus(index, row[count / 2].start) <= code) row += count / 2;
  }
  const auto* description = reinterpret_cast<const Description*>(plus(index, row->description));
  const std::uint64_t start = plus(index, row->start);
  const CodeRange range{start, start + description->size};
  const bool understood = plus(&description->start, description->start) == start;
  return understood && range.holds(code) ? range : CodeRange{};
}

Ref register_function(const GlobalLock& guard, abi::Descriptor& descriptor, std::uint64_t code) {
  std::uint32_t number = descriptor.number;
  if (const Ref known = find_interned(guard, {InternKind::kFunction, 0, number})) return known;

  Loaded loaded{};
  if (!find_loaded(guard, code, Hold::kRunning, loaded) && is_out_of_space()) return 0;
  const auto* symbol = reinterpret_cast<const char*>(plus(&descriptor, descriptor.symbol));
  const auto* file = reinterpret_cast<const char*>(plus(&descriptor, descriptor.file));
  if (number == 0) {
    // A library that is loaded again gets its old numbers back.
    const InternKey place{InternKind::kDescriptor, loaded.mapping.object,
                          mix(address_of(&descriptor) - loaded.mapping.bias, symbol)};
    number = find_interned(guard, place);
    if (number == 0) {
      number = ++last_number;
      intern(guard, place, number);
    }
    descriptor.number = number;
    if (const Ref known = find_interned(guard, {InternKind::kFunction, 0, number})) return known;
  }

  const std::size_t symbol_size = length_of(symbol) + 1;
  const std::size_t file_size = length_of(file) + 1;
  const std::uint32_t line = read_once(descriptor.line);
  const bool is_library = (line & abi::Descriptor::kLibrary) != 0;
  const CodeRange range =
      is_library ? find_library(guard, symbol, loaded) : function_around(loaded.unwind_index, code);
  auto* function = allocate<format::Function>(guard, symbol_size + file_size);
  if (function == nullptr) return 0;
  function->record.flags = flags_in(line);
  if (is_named_for_timing(guard, symbol)) function->record.flags |= format::Function::kAlwaysTimed;
  function->object = loaded.mapping.object;
  function->number = number;
  function->start = (is_library || range.end != 0 ? range.start : code) - loaded.mapping.bias;
  function->size = static_cast<std::uint32_t>(range.end - range.start);
  function->line = line & abi::Descriptor::kLineMask;
  if ((line & abi::Descriptor::kLight) != 0 && !is_library &&
      (line & abi::Descriptor::kJump) == 0 && range.end != 0) {
    remember_light_function(guard, range.start, ref_of(function));
  }
  copy_bytes(copy_bytes(tail_of(*function), symbol, symbol_size), file, file_size);
  intern(guard, {InternKind::kFunction, 0, number}, ref_of(function));
  return ref_of(function);
}

Ref register_mcount_function(const GlobalLock& guard, Ref object, std::uint64_t start,
                             std::uint64_t size) {
  const InternKey place{InternKind::kDescriptor, object, start};
  if (const Ref known =
          find_interned(guard, {InternKind::kFunction, 0, find_interned(guard, place)}))
    return known;
  auto* function = allocate<format::Function>(guard, 2);  // an empty symbol and file
  if (function == nullptr) return 0;
  function->record.flags = format::Function::kMcount;
  function->object = object;
  function->number = ++last_number;
  function->start = start;
  function->size = static_cast<std::uint32_t>(size);
  intern(guard, place, function->number);
  intern(guard, {InternKind::kFunction, 0, function->number}, ref_of(function));
  return ref_of(function);
}

Ref register_launchers(const GlobalLock& guard, const CodeRange& code) {
  Loaded loaded{};
  if (!find_loaded(guard, code.start, Hold::kRunning, loaded)) return 0;
  auto* function = allocate<format::Function>(guard, 2);  // an empty symbol and file
  if (function == nullptr) return 0;
  function->record.flags = format::Function::kLauncher;
  function->object = loaded.mapping.object;
  function->start = code.start - loaded.mapping.bias;
  function->size = static_cast<std::uint32_t>(code.end - code.start);
  publish(guard);
  return ref_of(function);
}

Ref import_function(const GlobalLock& guard, Ref function) {
  if (!is_inherited(function)) return function;
  const auto& original = at<format::Function>(function);
  const InternKey key{InternKind::kFunction, 0, original.number};
  if (const Ref known = find_interned(guard, key)) return known;
  const Ref object = original.object != 0 ? import_object(guard, original.object) : 0;
  void* copy = allocate_bytes(guard, format::Kind::kFunction, original.record.size);
  if (copy == nullptr) return 0;
  copy_bytes(copy, &original, original.record.size);
  static_cast<format::Function*>(copy)->object = object;
  intern(guard, key, ref_of(copy));
  return ref_of(copy);
}

CodeRange code_of(Ref function) {
  if (function == 0) return {};
  const auto& record = at<format::Function>(function);
  if (record.object == 0) return {};
  const std::uint64_t start = at<format::Object>(record.object).bias + record.start;
  return {start, start + record.size};
}

}  // namespace arcprof::runtime
