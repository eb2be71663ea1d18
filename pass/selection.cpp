#include "pass/selection.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>

#include "pass/hooks.h"

namespace arcprof::pass {
namespace {

constexpr char kExcludedAttribute[] = "arcprof-excluded";
constexpr char kMinSizeAttribute[] = "arcprof-min-size";  // "never" if a pattern has left it out
constexpr char kSymbolAttribute[] = "arcprof-symbol";
constexpr char kFileAttribute[] = "arcprof-file";
constexpr char kLightAttribute[] = "arcprof-light";
constexpr char kWorkAttribute[] = "arcprof-work";
constexpr char kLibraryAttribute[] = "arcprof-library";

FunctionSet hookable_functions(llvm::Module& module) {
  // A resolver runs while the loader is still relocating.
  llvm::SmallPtrSet<const llvm::Function*, 4> resolvers;
  for (llvm::GlobalIFunc& ifunc : module.ifuncs()) resolvers.insert(ifunc.getResolverFunction());

  FunctionSet hookable;
  for (llvm::Function& function : module) {
    if (function.isDeclarationForLinker() || function.hasFnAttribute(kExcludedAttribute) ||
        function.hasFnAttribute(llvm::Attribute::Naked) || function.isPresplitCoroutine() ||
        resolvers.contains(&function) || !can_take_hooks(function) ||
        function.hasFnAttribute(llvm::Attribute::NoProfile)) {
      continue;
    }
    hookable.insert(&function);
  }
  return hookable;
}

llvm::SmallString<128> source_file(const llvm::Function& function) {
  const llvm::DISubprogram* debug = function.getSubprogram();
  if (debug == nullptr || debug->getFilename().empty()) {
    return llvm::StringRef(function.getParent()->getSourceFileName());
  }
  return path_of(*debug);
}

// Notes to the optimiser and the debugger are no code, so -g changes nothing.
std::uint64_t size_of(const llvm::Function& function) {
  return llvm::count_if(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    return intrinsic == nullptr || !intrinsic->isAssumeLikeIntrinsic();
  });
}

}  // namespace

void mark_candidates(llvm::Module& module, const Filter& filter) {
  for (llvm::Function* function : hookable_functions(module)) {
    if (function->hasFnAttribute(kMinSizeAttribute)) continue;
    const llvm::StringRef symbol = llvm::GlobalValue::dropLLVMManglingEscape(function->getName());
    const llvm::SmallString<128> file = source_file(*function);
    function->addFnAttr(kSymbolAttribute, symbol);
    function->addFnAttr(kFileAttribute, file);
    function->addFnAttr(kMinSizeAttribute,
                        filter.admits(symbol, file) ? std::to_string(filter.min_size()) : "never");
    if (filter.is_light()) function->addFnAttr(kLightAttribute);
    if (filter.counts_work()) function->addFnAttr(kWorkAttribute);
  }
  for (llvm::Function& function : module) {
    if (function.isDeclarationForLinker() && filter.counts_calls_of(function.getName()))
      function.addFnAttr(kLibraryAttribute);
  }
}

Selection select_functions(llvm::Module& module) {
  Selection selection;
  for (llvm::Function* function : hookable_functions(module)) {
    if (!function->hasFnAttribute(kMinSizeAttribute)) continue;
    std::uint64_t min_size = 0;
    const bool never =
        function->getFnAttribute(kMinSizeAttribute).getValueAsString().getAsInteger(10, min_size);
    const bool counted = !never && (min_size == 0 || size_of(*function) >= min_size);
    (counted ? selection.counted : selection.filtered).insert(function);
  }
  return selection;
}

llvm::StringRef original_symbol(const llvm::Function& function) {
  return function.getFnAttribute(kSymbolAttribute).getValueAsString();
}

llvm::StringRef original_file(const llvm::Function& function) {
  return function.getFnAttribute(kFileAttribute).getValueAsString();
}

llvm::StringRef symbol_of(const llvm::Function& function) {
  const llvm::StringRef original = original_symbol(function);
  return original.empty() ? llvm::GlobalValue::dropLLVMManglingEscape(function.getName())
                          : original;
}

llvm::SmallString<128> path_of(const llvm::DIScope& scope) {
  llvm::SmallString<128> path;
  if (!llvm::sys::path::is_absolute(scope.getFilename())) path = scope.getDirectory();
  llvm::sys::path::append(path, scope.getFilename());
  llvm::sys::path::remove_dots(path);
  return path;
}

bool counts_work(const llvm::Function& function) { return function.hasFnAttribute(kWorkAttribute); }

bool is_light(const llvm::Function& function) { return function.hasFnAttribute(kLightAttribute); }

bool is_chosen_library_function(const llvm::Function& function) {
  return function.hasFnAttribute(kLibraryAttribute);
}

void exclude(llvm::Function& function) { function.addFnAttr(kExcludedAttribute); }

void readmit(llvm::Function& function) { function.removeFnAttr(kExcludedAttribute); }

}  // namespace arcprof::pass
