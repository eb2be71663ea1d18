// Turns one process's addresses into functions and source positions.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tools/profile/load/load.h"
#include "tools/profile/load/validate.h"
#include "tools/profile/model/interner.h"
#include "tools/profile/symbols/binary.h"
#include "tools/profile/symbols/line_table.h"
#include "tools/profile/symbols/symbolize_functions.h"
#include "tools/profile/unwind/unwinder.h"

namespace arcprof::profile {

// What the files of one load share.
struct LoadContext {
  LoadContext(Profile& profile, const LoadOptions& options)
      : interner(profile), binaries(options.search_paths), code(options.code) {
    if (options.lines) lines.emplace();
  }

  Interner interner;
  Binaries binaries;
  MachineCode* code;
  std::optional<LineTable> lines;
  using Locations = std::unordered_map<std::uint64_t, LocationId>;
  std::unordered_map<const Binary*, Locations> locations;
  FunctionSymbolizer symbolizer;
  Unwinder unwinder;
  Validator validator;
};

// An address in one of the process's modules, as that module's file has it.
struct Address {
  Id module = kNone;
  std::uint64_t offset = 0;
  auto operator<=>(const Address&) const = default;
};

class CallSites;

class Resolver {
 public:
  explicit Resolver(LoadContext& load) : load_(&load) {}

  Id add_module(const BinaryIdentity& identity, bool is_runtime);
  [[nodiscard]] Binary& binary_of(Id module) const { return *modules_[module].binary; }
  [[nodiscard]] ObjectId object_of(Id module) const { return modules_[module].object; }
  [[nodiscard]] bool is_preload_library(Id module) const { return modules_[module].is_preload; }
  [[nodiscard]] Unwinder& unwinder() const { return load_->unwinder; }

  // `size` is 0 if `start` is only some address inside the function.
  void add_instrumented(Address start, std::uint64_t size, FunctionId function);

  // The same for a function that only its binary can name. Returns its id.
  FunctionId add_hooked(Address start, std::uint64_t size, Function function);

  // kNone unless lines were asked for and are known.
  LocationId location_of(Address address);

  // A launcher hands a context to OpenMP's threads (runtime/hooks/borrowed_context.h). The runtime
  // has some, and the pass adds others to the program. None is shown.
  void set_launchers(Address start, std::uint64_t size) { launchers_ = {start, size}; }
  bool is_launcher(Address address);

  bool is_in_runtime(Address address);          // or on the way there
  FunctionId instrumented_at(Address address);  // or kNone

  // How to show a binary's functions that have no symbol.
  enum class Nameless : std::uint8_t { kTogether, kApart };
  // A PLT entry counts as the function that it leads to, even an instrumented one, and a variant
  // for one processor as the function that it stands for.
  FunctionId uninstrumented_at(Address address, Nameless nameless);
  // The module of `start` may be unknown, and so may its offset, which is then 0.
  FunctionId uninstrumented_named(const std::string& symbol, Address start);

  bool is_in_plt(Address address);
  bool is_stub(Address address);  // in the PLT, or in a stub that counts library calls

  // Fills in the sample's location and the frames below its context. Returns the function with
  // contexts that its stack leads to, or kNone.
  FunctionId resolve(Address sampled, const StackExcerpt* excerpt, CallSites& sites,
                     Sample& sample);

 private:
  struct Module {
    Binary* binary;
    ObjectId object;
    LoadContext::Locations* locations;
    bool is_runtime;
    bool is_preload;
  };
  struct Extent {
    std::uint64_t size;
    FunctionId function;
  };

  FunctionId function_for(const Symbol& symbol, Id module);

  LoadContext* load_;
  std::unordered_map<const Symbol*, FunctionId> named_;
  std::vector<Module> modules_;
  std::map<const Binary*, Id> module_of_;
  std::map<Address, Extent> instrumented_;
  std::pair<Address, std::uint64_t> launchers_;
  std::map<std::pair<Id, std::string>, FunctionId> hooked_;  // by module and symbol
};

}  // namespace arcprof::profile
