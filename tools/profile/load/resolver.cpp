#include "tools/profile/load/resolver.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/profile/load/call_sites.h"
#include "tools/profile/load/code_reader.h"
#include "tools/profile/symbols/machine_code.h"
#include "tools/support/limits.h"

namespace arcprof::profile {
namespace {

constexpr std::string_view kPltSuffix = "@plt";

// glibc has variants of a function for several processors, such as __memcpy_avx_unaligned_erms.
// Empty for any other symbol.
std::string_view function_of_variant(std::string_view symbol) {
  if (!symbol.starts_with("__")) return {};
  symbol.remove_prefix(symbol.starts_with("__ieee754_") ? 10 : 2);
  std::size_t end = std::string_view::npos;
  for (const char* kind : {"_sse2", "_ssse3", "_sse4", "_avx", "_evex", "_erms", "_fma", "_simd",
                           "_asimd", "_sve", "_mops", "_generic"}) {
    end = std::min(end, symbol.find(kind));
  }
  return end != std::string_view::npos ? symbol.substr(0, end) : std::string_view();
}

}  // namespace

Id Resolver::add_module(const BinaryIdentity& identity, bool is_runtime) {
  // Nothing of the runtime is ever shown, and upgrading it must not raise a warning.
  Binary& binary = load_->binaries.get(identity);
  const bool is_preload = identity.path.ends_with("/lib/arcprof/preload.so") ||
                          identity.path.ends_with("/lib/arcprof/heap.so") ||
                          identity.path.ends_with("/lib/arcprof/locks.so");
  if (is_runtime || is_preload) binary.expect_changes();
  // A forked child may record a file twice: as it inherited it, and as it found it.
  const auto [known, fresh] = module_of_.try_emplace(&binary, static_cast<Id>(modules_.size()));
  if (!fresh) return known->second;
  const ObjectId object = is_runtime || is_preload ? kNone : load_->interner.object(identity.path);
  if (object != kNone) load_->interner.profile().objects[object].found_at = binary.found_at();
  modules_.push_back({&binary, object, &load_->locations[&binary], is_runtime, is_preload});
  return known->second;
}

void Resolver::add_instrumented(Address start, std::uint64_t size, FunctionId function) {
  if (size == 0) {
    const Symbol* symbol = modules_[start.module].binary->symbol_at(start.offset);
    if (symbol == nullptr) return;
    start.offset = symbol->start;
    size = symbol->size;
  }
  // Link-time inlining can put several functions' hooks in one body. Its own runs first.
  instrumented_.try_emplace(start, Extent{size, function});
}

FunctionId Resolver::add_hooked(Address start, std::uint64_t size, Function function) {
  Interner& interner = load_->interner;
  load_->symbolizer.describe(*modules_[start.module].binary, start.offset, function,
                             interner.profile());
  const std::uint64_t variant = function.file.starts_with('/') ? 0 : start.offset;
  const FunctionId id = interner.function(function, variant);
  hooked_.try_emplace({start.module, std::move(function.symbol)}, id);
  add_instrumented(start, size, id);
  return id;
}

LocationId Resolver::location_of(Address address) {
  if (!load_->lines || address.module == kNone || modules_[address.module].object == kNone)
    return kNone;
  const auto [place, fresh] =
      modules_[address.module].locations->try_emplace(address.offset, kNone);
  if (!fresh) return place->second;
  Binary& binary = *modules_[address.module].binary;
  Location location = load_->lines->locate(binary, address.offset);
  if (load_->code == nullptr) return place->second = load_->interner.location(std::move(location));
  if (location.empty()) location.emplace_back();
  place->second = load_->interner.profile().locations.add(std::move(location));
  load_->code->add(place->second, binary, address.offset);
  return place->second;
}

bool Resolver::is_launcher(Address address) {
  const auto& [start, size] = launchers_;
  const Module& module = modules_[address.module];
  if (module.is_runtime)
    return address.module == start.module && address.offset - start.offset < size;
  // Counted code needs no binary, and so no warning if that is missing.
  if (instrumented_at(address) != kNone) return false;
  const Symbol* symbol = module.binary->symbol_at(address.offset);
  return symbol != nullptr && std::string_view(symbol->name).starts_with(abi::kLauncherName);
}

bool Resolver::is_in_runtime(Address address) {
  return modules_[address.module].is_runtime ||
         (!hooked_.empty() && leads_to_hook(*modules_[address.module].binary, address.offset));
}

FunctionId Resolver::instrumented_at(Address address) {
  const auto after = instrumented_.upper_bound(address);
  if (after != instrumented_.begin()) {
    const auto& [start, extent] = *std::prev(after);
    if (start.module == address.module && address.offset - start.offset < extent.size)
      return extent.function;
  }
  // GCC moves a function's cold code elsewhere, and its specialised copies name it in their hooks.
  const Symbol* symbol =
      hooked_.empty() ? nullptr : modules_[address.module].binary->symbol_at(address.offset);
  if (symbol == nullptr || original_of(symbol->name) == symbol->name) return kNone;
  const auto original = hooked_.find({address.module, std::string(original_of(symbol->name))});
  return original != hooked_.end() ? original->second : kNone;
}

FunctionId Resolver::uninstrumented_at(Address address, Nameless nameless) {
  Interner& interner = load_->interner;
  const Module& module = modules_[address.module];
  const Symbol* symbol = module.binary->symbol_at(address.offset);
  if (symbol == nullptr) {
    const std::filesystem::path path = interner.profile().objects[module.object].path;
    std::string place = path.filename();
    const std::optional<std::uint64_t> start = module.binary->function_start(address.offset);
    if (start && nameless == Nameless::kApart) place += fmt::format("+{:#x}", *start);
    return interner.placeholder(fmt::format("[unknown in {}]", place), module.object);
  }
  FunctionId& known = named_.try_emplace(symbol, kNone).first->second;
  if (known == kNone) known = function_for(*symbol, address.module);
  return known;
}

FunctionId Resolver::function_for(const Symbol& symbol, Id module) {
  if (symbol.name.ends_with(kPltSuffix)) {
    const std::string name = symbol.name.substr(0, symbol.name.size() - kPltSuffix.size());
    for (Id other = 0; other < modules_.size(); ++other) {
      const ObjectId object = modules_[other].object;
      if (object == kNone || load_->interner.profile().objects[object].path == "[vdso]") continue;
      const auto start = modules_[other].binary->exported(name);
      if (!start) continue;
      const FunctionId counted = instrumented_at({other, *start});
      return counted != kNone ? counted : uninstrumented_named(name, {other, *start});
    }
  } else if (const std::string name(function_of_variant(symbol.name)); !name.empty()) {
    if (const auto start = modules_[module].binary->exported(name))
      return uninstrumented_named(name, {module, *start});
  }
  return uninstrumented_named(symbol.name, {module, symbol.start});
}

FunctionId Resolver::uninstrumented_named(const std::string& symbol, Address start) {
  Interner& interner = load_->interner;
  Function function;
  function.symbol = symbol;
  function.object =
      start.module != kNone ? modules_[start.module].object : interner.object(kUnknownObject);
  if (const LocationId place = start.offset != 0 ? location_of(start) : kNone; place != kNone) {
    function.file = interner.profile().locations[place].back().file;
    function.line = interner.profile().locations[place].back().line;
  }
  return interner.function(std::move(function));
}

bool Resolver::is_in_plt(Address address) {
  const Symbol* symbol = modules_[address.module].binary->symbol_at(address.offset);
  return symbol != nullptr && symbol->name.ends_with(kPltSuffix);
}

bool Resolver::is_stub(Address address) {
  const Symbol* symbol = modules_[address.module].binary->symbol_at(address.offset);
  return symbol != nullptr &&
         (symbol->name.ends_with(kPltSuffix) || symbol->name.starts_with(abi::kStubPrefix));
}

FunctionId Resolver::resolve(Address sampled, const StackExcerpt* excerpt, CallSites& sites,
                             Sample& sample) {
  const Profile& profile = load_->interner.profile();
  std::vector<Address> frames;
  Address site;
  FunctionId reached = kNone;
  const auto visit = [&](Address address) {
    if (is_launcher(address)) {
      sample.in_runtime = frames.empty();
      return false;
    }
    sample.in_runtime = is_in_runtime(address);
    if (sample.in_runtime) return false;
    if (modules_[address.module].is_preload) return true;
    reached = instrumented_at(address);
    if (reached == kNone || profile.functions[reached].light) {
      reached = kNone;
      frames.push_back(address);
    } else {
      site = address;
      sample.location = location_of(address);
    }
    return reached == kNone;
  };
  if (visit(sampled) && excerpt != nullptr) {
    std::size_t depth = 0;
    load_->unwinder.walk(*excerpt, [&](const Unwinder::Frame& frame) {
      return visit({static_cast<Id>(frame.module.tag), frame.offset}) &&
             ++depth < kMostExcerptFrames;
    });
  }
  if (sample.in_runtime) return kNone;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    FunctionId function = instrumented_at(*frame);
    if (function == kNone) function = uninstrumented_at(*frame, Nameless::kTogether);
    if (profile.functions[function].has_contexts())
      return sample.below.empty() ? function : reached;
    sites.append(std::exchange(site, *frame), *frame, {function, location_of(*frame)},
                 sample.below);
  }
  return reached;
}

}  // namespace arcprof::profile
