#include "tools/profile/load/code_reader.h"

#include <algorithm>
#include <array>

#include "tools/profile/symbols/compilers.h"
#include "tools/support/limits.h"

namespace arcprof::profile {

using format::Kind;

bool CodeReader::take_image(const format::Object& raw, Cursor& tail, std::string& image) {
  std::string_view bytes;
  if (raw.image_size > kMostImageBytes - image_bytes_ || !tail.take_bytes(raw.image_size, bytes))
    return false;
  image_bytes_ += bytes.size();
  if (format::checksum(bytes.data(), bytes.size()) != raw.image_checksum) return false;
  image = bytes;
  return true;
}

bool CodeReader::read(const format::Object& raw, RawRecord& record) {
  BinaryIdentity identity;
  if (!record.content.take_text(identity.path) || identity.path.size() > kLongestPath ||
      raw.build_id_size > sizeof raw.build_id || !take_image(raw, record.content, identity.image)) {
    return false;
  }
  identity.build_id.assign(raw.build_id, raw.build_id + raw.build_id_size);
  identity.size = raw.file_size;
  identity.modified_ns = raw.modified_ns;
  const Id module = resolver_.add_module(identity, (raw.flags & format::Object::kRuntime) != 0);
  index_.add(record.ref, Kind::kObject, module);
  std::string compiler;
  for (std::size_t left = kMostCompilers;
       left > 0 && record.content.take_text(compiler) && !compiler.empty(); --left) {
    noted_compilers_[module].insert(compiler_name(compiler));
  }
  return true;
}

void CodeReader::note_hooks(std::uint16_t flags, bool has_code) {
  Profile& profile = interner_.profile();
  Process& process = profile.processes.back();
  if ((flags & format::Function::kLight) != 0 && !process.has_light_code) {
    process.has_light_code = true;
    profile.unknown_caller =
        interner_.placeholder(kUnknownCaller, interner_.object(kUnknownObject));
  }
  if ((flags & (format::Function::kCountsLibraryCalls | format::Function::kLibrary)) != 0) {
    if (process.metrics.insert(kLibraryCalls).second) profile.metrics.declare({kLibraryCalls});
  } else if (has_code && (flags & format::Function::kJump) == 0) {
    process.lacks_library_calls = true;
  }
}

bool CodeReader::read(const format::Function& raw, RawRecord& record) {
  Function function;
  if (!record.content.take_text(function.symbol) || !record.content.take_text(function.file) ||
      function.file.size() > kLongestPath) {
    return false;
  }
  const Id module = index_.find(raw.object, Kind::kObject);
  if (module != kNone && resolver_.object_of(module) == kNone) {
    if ((raw.record.flags & format::Function::kLauncher) != 0)
      resolver_.set_launchers({module, raw.start}, raw.size);
    index_.add(record.ref, Kind::kFunction, kDropped);
    return true;
  }
  const std::uint16_t flags = raw.record.flags;
  const bool has_code = module != kNone && (flags & format::Function::kRegion) == 0;
  const bool is_math = (flags & format::Function::kMath) != 0;
  // The runtime's calibration has a function without a name.
  if (!function.symbol.empty() || (flags & format::Function::kMcount) != 0)
    note_hooks(flags, has_code);
  if ((flags & (format::Function::kLibrary | format::Function::kJump)) != 0) {
    Code code{kNone, {module, raw.start}, Code::Kind::kJump, is_math, raw.size, function.symbol};
    if ((flags & format::Function::kLibrary) != 0) {
      code.kind = Code::Kind::kLibrary;
      code.function = resolver_.uninstrumented_named(function.symbol, code.start);
    }
    index_.add(record.ref, Kind::kFunction, code_.size());
    code_.push_back(std::move(code));
    return module != kNone || raw.object == 0;
  }
  hides_math_calls_ |= is_math;
  switches_stacks_ |= (flags & format::Function::kSwitchesStack) != 0;
  function.light = (flags & format::Function::kLight) != 0;
  function.object =
      module != kNone ? resolver_.object_of(module) : interner_.object(kUnknownObject);
  function.line = raw.line;
  function.instrumented = true;
  function.region = (raw.record.flags & format::Function::kRegion) != 0;
  function.hides_tail_call = (raw.record.flags & format::Function::kHasJumped) != 0;
  if (has_code) counted_modules_.insert(module);
  Code code{kNone, {module, raw.start}};
  if (has_code && (raw.record.flags & format::Function::kMcount) != 0) {
    interner_.profile().objects[function.object].has_mcount = true;
    code.function = resolver_.add_hooked(code.start, raw.size, std::move(function));
  } else {
    // Without debug information the file is as the compiler was given it, and may be ambiguous.
    const std::uint64_t variant = function.file.starts_with('/') ? 0 : raw.start;
    code.function = interner_.function(std::move(function), variant);
    if (has_code) resolver_.add_instrumented(code.start, raw.size, code.function);
  }
  counted_symbols_.insert(
      std::hash<std::string>()(interner_.profile().functions[code.function].symbol));
  index_.add(record.ref, Kind::kFunction, code_.size());
  code_.push_back(code);
  return module != kNone || raw.object == 0;
}

std::set<std::string> CodeReader::compilers() const {
  std::set<std::string> all;
  for (const Id module : counted_modules_) {
    const auto noted = noted_compilers_.find(module);
    for (const std::string& name :
         noted != noted_compilers_.end()
             ? noted->second
             : compilers_in_comment(resolver_.binary_of(module).file().bytes())) {
      if (all.size() < kMostCompilers) all.insert(name);
    }
  }
  return all;
}

bool is_system_library(const std::string& path) {
  constexpr std::array<std::string_view, 13> kPrefixes{
      "libc.so",    "libm.so",      "libmvec.so", "libpthread.so", "libdl.so",
      "librt.so",   "libstdc++.so", "libc++.so",  "libc++abi.so",  "libgcc_s.so",
      "linux-vdso", "[vdso]",       "ld-linux"};
  const std::string name = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

}  // namespace arcprof::profile
