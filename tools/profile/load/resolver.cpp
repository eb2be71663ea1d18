#include "tools/profile/load/resolver.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/support/limits.h"

namespace arcprof::profile {

Id Resolver::add_module(const BinaryIdentity& identity, bool is_runtime) {
  // Nothing of the runtime is ever shown, and upgrading it must not raise a warning.
  Binary& binary = load_->binaries.get(identity);
  const bool is_preload = identity.path.ends_with("/lib/arcprof/preload.so") ||
                          identity.path.ends_with("/lib/arcprof/heap.so");
  if (is_runtime || is_preload) binary.expect_changes();
  // A forked child may record a file twice: as it inherited it, and as it found it.
  const auto [known, fresh] = module_of_.try_emplace(&binary, static_cast<Id>(modules_.size()));
  if (!fresh) return known->second;
  const ObjectId object = is_runtime || is_preload ? kNone : load_->interner.object(identity.path);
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
  if (fresh) {
    place->second = load_->interner.location(
        load_->lines->locate(*modules_[address.module].binary, address.offset));
  }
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
  Function function;
  function.symbol = symbol->name;
  function.object = module.object;
  if (const LocationId start = location_of({address.module, symbol->start}); start != kNone) {
    function.file = interner.profile().locations[start].back().file;
    function.line = interner.profile().locations[start].back().line;
  }
  return interner.function(std::move(function));
}

FunctionId Resolver::resolve(Address sampled, const StackExcerpt* excerpt, Sample& sample) {
  std::vector<Address> frames;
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
    if (reached == kNone) {
      frames.push_back(address);
    } else {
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
    sample.below.push_back({uninstrumented_at(*frame, Nameless::kTogether), location_of(*frame)});
  }
  return reached;
}

}  // namespace arcprof::profile
