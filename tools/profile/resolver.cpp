#include "tools/profile/resolver.h"

#include <fmt/core.h>

#include <algorithm>

namespace arcprof::profile {

Id Resolver::add_module(const BinaryIdentity& identity, bool is_runtime) {
  // Nothing of the runtime is ever shown, and upgrading it must not raise a warning.
  Binary& binary = workbench_->binaries.get(identity);
  if (is_runtime) binary.expect_changes();
  // A forked child may record a file twice: as it inherited it, and as it found it.
  const auto [known, fresh] = module_of_.try_emplace(&binary, static_cast<Id>(modules_.size()));
  if (!fresh) return known->second;
  modules_.push_back(
      {&binary, is_runtime ? kNone : workbench_->catalog.object(identity.path), is_runtime});
  return known->second;
}

void Resolver::add_instrumented(Address start, std::uint64_t size, Id function) {
  if (size == 0) {
    const Symbol* symbol = modules_[start.module].binary->symbol_at(start.offset);
    if (symbol == nullptr) return;
    start.offset = symbol->start;
    size = symbol->size;
  }
  // Link-time inlining can put several functions' hooks in one body. Its own runs first.
  instrumented_.try_emplace(start, Extent{size, function});
}

Id Resolver::location_of(Address address) {
  if (!workbench_->lines || address.module == kNone || modules_[address.module].is_runtime)
    return kNone;
  const auto [place, fresh] = locations_.try_emplace(address, kNone);
  if (fresh) {
    place->second = workbench_->catalog.location(
        workbench_->lines->locate(*modules_[address.module].binary, address.offset));
  }
  return place->second;
}

Id Resolver::instrumented_at(Address address) {
  const auto after = instrumented_.upper_bound(address);
  if (after == instrumented_.begin()) return kNone;
  const auto& [start, extent] = *std::prev(after);
  const bool inside = start.module == address.module && address.offset - start.offset < extent.size;
  return inside ? extent.function : kNone;
}

Id Resolver::uninstrumented_at(Address address) {
  Catalog& catalog = workbench_->catalog;
  const Module& module = modules_[address.module];
  const Symbol* symbol = module.binary->symbol_at(address.offset);
  if (symbol == nullptr) {
    const std::filesystem::path path = catalog.profile().objects[module.object].path;
    return catalog.placeholder(fmt::format("[unknown in {}]", path.filename().string()),
                               module.object);
  }
  Function function;
  function.symbol = symbol->name;
  function.object = module.object;
  if (const Id start = location_of({address.module, symbol->start}); start != kNone) {
    function.file = catalog.profile().locations[start].back().file;
    function.line = catalog.profile().locations[start].back().line;
  }
  return catalog.function(std::move(function));
}

Id Resolver::resolve(Address sampled, const Snapshot* snapshot, Sample& sample) {
  std::vector<Address> frames;
  Id reached = kNone;
  const auto visit = [&](Address address) {
    sample.in_runtime = modules_[address.module].is_runtime;
    if (sample.in_runtime) return false;
    reached = instrumented_at(address);
    if (reached == kNone) {
      frames.push_back(address);
    } else {
      sample.location = location_of(address);
    }
    return reached == kNone;
  };
  if (visit(sampled) && snapshot != nullptr) {
    workbench_->unwinder.walk(*snapshot, [&](const Snapshot::Module& module, std::uint64_t offset) {
      return visit({static_cast<Id>(module.tag), offset});
    });
  }
  if (sample.in_runtime) return kNone;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    sample.below.push_back({uninstrumented_at(*frame), location_of(*frame)});
  }
  return reached;
}

}  // namespace arcprof::profile
