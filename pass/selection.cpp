#include "pass/selection.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace arcprof::pass {
namespace {

constexpr char kExcludedAttribute[] = "arcprof-excluded";

// Conventions under which r10 or r11 carry arguments, or must survive the call.
bool needs_hook_registers(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::X86_INTR ||
         function.hasFnAttribute("no_caller_saved_registers");
}

}  // namespace

FunctionSet select_functions(llvm::Module& module) {
  // A resolver runs while the loader is still relocating.
  llvm::SmallPtrSet<const llvm::Function*, 4> resolvers;
  for (llvm::GlobalIFunc& ifunc : module.ifuncs()) resolvers.insert(ifunc.getResolverFunction());

  FunctionSet selected;
  for (llvm::Function& function : module) {
    if (function.isDeclarationForLinker() || function.hasFnAttribute(kExcludedAttribute) ||
        function.hasFnAttribute(llvm::Attribute::Naked) || function.isPresplitCoroutine() ||
        resolvers.contains(&function) || needs_hook_registers(function) ||
        function.hasFnAttribute(llvm::Attribute::NoProfile)) {
      continue;
    }
    selected.insert(&function);
  }
  return selected;
}

void exclude(llvm::Function& function) { function.addFnAttr(kExcludedAttribute); }

}  // namespace arcprof::pass
