// Decides where each hook goes.
#include "pass/instrument.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <utility>
#include <vector>

#include "pass/descriptors.h"
#include "pass/hooks.h"
#include "pass/library_calls.h"
#include "pass/module_link.h"
#include "pass/selection.h"
#include "pass/tail_calls.h"
#include "pass/unwinding.h"

namespace arcprof::pass {
namespace {

using llvm::Attribute;
using llvm::BasicBlock;
using llvm::Instruction;

// What the optimiser inferred before the hooks went in. Link-time optimisation would trust it, and
// delete calls.
constexpr Attribute::AttrKind kStaleAttributes[] = {
#if LLVM_VERSION_MAJOR < 16
    Attribute::ReadNone,
    Attribute::ReadOnly,
    Attribute::WriteOnly,
    Attribute::ArgMemOnly,
    Attribute::InaccessibleMemOnly,
    Attribute::InaccessibleMemOrArgMemOnly,
#else
    Attribute::Memory,
#endif
    Attribute::Speculatable,
    Attribute::NoSync,
    Attribute::NoFree,
    Attribute::WillReturn};

void drop_stale_attributes(llvm::Function& function) {
  for (const Attribute::AttrKind kind : kStaleAttributes) {
    function.removeFnAttr(kind);
    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call != nullptr && call->getCalledOperand() == &function) call->removeFnAttr(kind);
    }
  }
}

// The entry hook splits the first block, and an alloca is static only while it stays there.
Instruction* gather_allocas(BasicBlock& entry) {
  Instruction* first_other = nullptr;
  for (Instruction& instruction : llvm::make_early_inc_range(entry)) {
    auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (alloca == nullptr || !alloca->isStaticAlloca()) {
      if (first_other == nullptr) first_other = &instruction;
    } else if (first_other != nullptr) {
      alloca->moveBefore(first_other);
    }
  }
  return first_other;
}

// The first instruction that runs when the call has returned, and at no other time.
Instruction* after(llvm::CallBase& call) {
  auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
  if (invoke == nullptr) return call.getNextNode();
  BasicBlock* next = invoke->getNormalDest();
  if (next->getSinglePredecessor() == nullptr) next = llvm::SplitEdge(invoke->getParent(), next);
  return &*next->getFirstInsertionPt();
}

void surround(llvm::CallBase& call, const CallNeeds& needs, const Hooks& hooks) {
  if (needs.before == abi::Site::kSignalAction) {
    if (call.arg_size() == 0 || !call.getArgOperand(0)->getType()->isIntegerTy()) return;
    hooks.site(&call, call, needs.before, call.getArgOperand(0));
  } else if (needs.before != abi::Site::kNone) {
    hooks.site(&call, call, needs.before);
  }
  if (call.doesNotReturn()) return;

  Instruction* next = after(call);
  if (needs.after != abi::Site::kNone) hooks.site(next, call, needs.after);
  if (needs.resume == CallNeeds::Resume::kIfNonZero) {
    llvm::Value* jumped = llvm::IRBuilder<>(next).CreateIsNotNull(&call);
    llvm::MDNode* rarely = llvm::MDBuilder(call.getContext()).createBranchWeights(1, 1000);
    next = llvm::SplitBlockAndInsertIfThen(jumped, next, /*Unreachable=*/false, rarely);
  }
  if (needs.resume != CallNeeds::Resume::kNever) hooks.resume(next);
}

// Found before any hook splits a block.
struct Places {
  std::vector<Instruction*> exits;
  std::vector<BasicBlock*> landing_pads;
  std::vector<std::pair<llvm::CallBase*, CallNeeds>> calls;
};

Places find_places(llvm::Function& function, const CallSet& tail_calls) {
  Places places;
  for (BasicBlock& block : function) {
    if (block.isLandingPad()) places.landing_pads.push_back(&block);
    Instruction* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator());
    for (Instruction& instruction : block) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      if (llvm::isa<llvm::CallInst>(call) &&
          tail_calls.contains(llvm::cast<llvm::CallInst>(call))) {
        exit = call;
      } else if (const CallNeeds needs = needs_of(*call); needs.any()) {
        places.calls.emplace_back(call, needs);
      }
    }
    if (exit != nullptr) places.exits.push_back(exit);
  }
  return places;
}

}  // namespace

bool instrument(llvm::Module& module) {
  const FunctionSet functions = select_functions(module);
  if (functions.empty()) return false;
  if (!is_supported_target(module)) {
    module.getContext().emitError("arcprof: cannot instrument code for " +
                                  module.getTargetTriple() +
                                  ". Only x86-64 Linux is supported: drop -fpass-plugin here.");
    return false;
  }

  const CallSet tail_calls = keep_tail_calls(functions);
  Descriptors descriptors(module);
  std::vector<llvm::Constant*> described;
  for (llvm::Function* function : functions) described.push_back(descriptors.describe(*function));
  llvm::Constant* link = emit_link(module);  // may rename a function, so it comes second

  for (std::size_t index = 0; index < functions.size(); ++index) {
    llvm::Function& function = *functions[index];
    exclude(function);
    drop_stale_attributes(function);
    // Its hooks must stay in a frame of its own, also under link-time optimisation.
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
    llvm::EliminateUnreachableBlocks(function);  // returns that were all duplicated

    const Places places = find_places(function, tail_calls);
    const Hooks hooks(gather_allocas(function.getEntryBlock()), link, described[index]);
    for (const auto& [call, needs] : places.calls) surround(*call, needs, hooks);
    for (BasicBlock* pad : places.landing_pads) hooks.resume(&*pad->getFirstInsertionPt());
    for (Instruction* exit : places.exits) hooks.exit(exit);
    if (may_unwind_into_foreign_code(function, functions, tail_calls)) {
      if (Instruction* resume = funnel_exceptions(function, tail_calls))
        hooks.exit_out_of_line(resume);
    }
  }
  return true;
}

}  // namespace arcprof::pass
