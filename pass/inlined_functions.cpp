#include "pass/inlined_functions.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace arcprof::pass {
namespace {

// Unlike an attribute, metadata changes no decision of the optimiser.
constexpr char kDirectCallsNote[] = "arcprof.calls";

std::uint64_t direct_calls_of(const llvm::Function& function) {
  return llvm::count_if(function.uses(), [](const llvm::Use& use) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return call != nullptr && call->isCallee(&use);
  });
}

llvm::DenseSet<const llvm::DISubprogram*> inlined_scopes(const llvm::Module& module) {
  llvm::DenseSet<const llvm::DISubprogram*> scopes;
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::DILocation* at = instruction.getDebugLoc().get();
           at != nullptr && at->getInlinedAt() != nullptr; at = at->getInlinedAt()) {
        scopes.insert(at->getScope()->getSubprogram());
      }
    }
  }
  return scopes;
}

}  // namespace

void note_direct_calls(llvm::Module& module) {
  llvm::Type* word = llvm::Type::getInt64Ty(module.getContext());
  for (llvm::Function& function : module) {
    const std::uint64_t calls = function.isDeclaration() ? 0 : direct_calls_of(function);
    if (calls == 0) continue;
    llvm::Metadata* number = llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(word, calls));
    function.setMetadata(kDirectCallsNote, llvm::MDNode::get(module.getContext(), number));
  }
}

FunctionSet find_inlined_functions(llvm::Module& module) {
  const llvm::DenseSet<const llvm::DISubprogram*> scopes = inlined_scopes(module);
  FunctionSet inlined;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(llvm::Attribute::NoInline)) continue;
    const llvm::MDNode* note = function.getMetadata(kDirectCallsNote);
    const std::uint64_t calls =
        note != nullptr
            ? llvm::mdconst::extract<llvm::ConstantInt>(note->getOperand(0))->getZExtValue()
            : 0;
    // Other files have their own copy of an inline function. A call that was folded leaves no line.
    if (function.hasLinkOnceODRLinkage() || function.hasWeakODRLinkage() ||
        (function.getSubprogram() != nullptr
             ? scopes.contains(function.getSubprogram()) || direct_calls_of(function) < calls
             : calls != 0)) {
      inlined.insert(&function);
    }
  }
  return inlined;
}

}  // namespace arcprof::pass
