#include "pass/arcs/light.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/InstIterator.h>

#include "arcprof/internal/abi.h"
#include "pass/arcs/arc_hooks.h"
#include "pass/arcs/library_stubs.h"
#include "pass/library_calls.h"
#include "pass/selection.h"
#include "pass/undo.h"

namespace arcprof::pass {
namespace {

// As in the default build, the callee of any other jump stands beside the function that jumps.
bool is_followed(const llvm::CallInst& jump) {
  return !jump.isMustTailCall() && direct_callee(jump) != nullptr;
}

}  // namespace

std::uint32_t prepare_light_function(llvm::Function& function, const Jumps& jumps) {
  std::uint32_t flags = abi::Descriptor::kLight;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || !call->isTailCall()) continue;
    if (!call->isMustTailCall() && (!jumps.contains(call) || is_counted_library_call(*call))) {
      prevent_jump(*call);
    } else if (!is_followed(*call)) {
      flags |= abi::Descriptor::kHasJumped;
    }
  }
  need_unwind_table(function);  // its time is found by unwinding
  return flags;
}

void add_light_hooks(llvm::Instruction* first, llvm::Constant* link, llvm::Constant* descriptor,
                     const Jumps& jumps, Descriptors& descriptors) {
  llvm::Function& function = *first->getFunction();
  llvm::SmallVector<llvm::CallInst*, 4> followed;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->isTailCall() && jumps.contains(call) && is_followed(*call))
      followed.push_back(call);
  }
  emit_arc_hook(first, link, descriptor);
  llvm::StringMap<llvm::Constant*> targets;
  for (llvm::CallInst* jump : followed) {
    const llvm::StringRef symbol = symbol_of(*direct_callee(*jump));
    llvm::Constant*& target = targets[symbol];
    if (target == nullptr) {
      target = descriptors.describe_callee(function, symbol,
                                           abi::Descriptor::kLight | abi::Descriptor::kJump);
    }
    emit_arc_hook(jump, link, target);
  }
}

}  // namespace arcprof::pass
