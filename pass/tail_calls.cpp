#include "pass/tail_calls.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <vector>

#include "pass/library_calls.h"

namespace arcprof::pass {
namespace {

using llvm::BasicBlock;
using llvm::CallInst;
using llvm::Function;
using llvm::Instruction;
using llvm::Value;

constexpr int kMostBlocksToReturn = 8;

// Whether the code generator can still make a jump of a call that this instruction follows.
bool vanishes(const Instruction& instruction) {
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    return intrinsic->isAssumeLikeIntrinsic();
  }
  return !instruction.isTerminator() && !llvm::isa<CallInst>(instruction) &&
         !instruction.mayHaveSideEffects() && !instruction.mayReadFromMemory();
}

bool only_repackages(const Instruction& instruction) {
  return llvm::isa<llvm::BitCastInst, llvm::TruncInst, llvm::PtrToIntInst, llvm::IntToPtrInst,
                   llvm::ExtractValueInst, llvm::InsertValueInst>(instruction);
}

// IR's `tail` mark only says that the callee uses none of the caller's stack.
bool is_in_tail_position(const CallInst& call) {
  llvm::SmallPtrSet<const Value*, 8> result{&call, call.getReturnedArgOperand()};
  const BasicBlock* previous = nullptr;
  const Instruction* at = call.getNextNode();
  for (int blocks = 0; blocks < kMostBlocksToReturn;) {
    if (const auto* ret = llvm::dyn_cast<llvm::ReturnInst>(at)) {
      const Value* value = ret->getReturnValue();
      return value == nullptr || llvm::isa<llvm::UndefValue>(value) || result.contains(value);
    }
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(at)) {
      if (branch->isConditional()) return false;
      previous = branch->getParent();
      at = &branch->getSuccessor(0)->front();
      ++blocks;
      continue;
    }
    if (!vanishes(*at)) return false;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(at)) {
      const Value* incoming = phi->getIncomingValueForBlock(previous);
      if (result.contains(incoming) || llvm::isa<llvm::UndefValue>(incoming)) result.insert(phi);
    } else if (only_repackages(*at) && llvm::any_of(at->operands(), [&](const Value* operand) {
                 return result.contains(operand);
               })) {
      result.insert(at);
    }
    at = at->getNextNode();
  }
  return false;
}

// Makes a block with a copy of the straight path from the call to the return. Returns the new call.
CallInst* copy_path_to_return(CallInst& call) {
  BasicBlock* block = BasicBlock::Create(call.getContext(), "", call.getFunction());
  llvm::IRBuilder<> builder(block);
  llvm::ValueToValueMapTy copies;
  const BasicBlock* previous = nullptr;
  for (Instruction* original = &call; original != nullptr;) {
    Instruction* next = original->getNextNode();
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(original)) {
      Value* incoming = phi->getIncomingValueForBlock(previous);
      Value* copy = copies.lookup(incoming);
      copies[phi] = copy != nullptr ? copy : incoming;
    } else if (llvm::isa<llvm::BranchInst>(original)) {
      previous = original->getParent();
      next = &original->getSuccessor(0)->front();
    } else if (!llvm::isa<llvm::DbgInfoIntrinsic>(original)) {
      Instruction* copy = builder.Insert(original->clone());
      copies[original] = copy;
      llvm::RemapInstruction(copy, copies,
                             llvm::RF_NoModuleLevelChanges | llvm::RF_IgnoreMissingLocals);
    }
    original = next;
  }
  return llvm::cast<CallInst>(&block->front());
}

// Under other conventions a tail call may move the stack pointer, which tells chains apart.
bool can_start_chain(const CallInst& call) {
  const auto is_usual = [](llvm::CallingConv::ID convention) {
    return convention == llvm::CallingConv::C || convention == llvm::CallingConv::Fast;
  };
  return !call.isMustTailCall() && direct_callee(call) != nullptr &&
         is_usual(call.getCallingConv()) && is_usual(call.getFunction()->getCallingConv());
}

// The standard libraries do not hand control back to the program by tail calls.
bool is_standard(const Function& callee, const llvm::TargetLibraryInfoImpl& library) {
  if (!callee.isDeclarationForLinker()) return false;
  llvm::LibFunc known{};
  llvm::StringRef name = callee.getName();
  return library.getLibFunc(name, known) || name.consume_front("_ZSt") ||
         name.consume_front("_ZNSt") || name.consume_front("_ZNKSt") ||
         name.consume_front("__kmpc_");
}

std::vector<CallInst*> find_tail_calls(const FunctionSet& functions) {
  if (functions.empty()) return {};
  const llvm::TargetLibraryInfoImpl library(
      llvm::Triple(functions[0]->getParent()->getTargetTriple()));
  std::vector<CallInst*> calls;
  for (Function* function : functions) {
    const bool disabled = function->getFnAttribute("disable-tail-calls").getValueAsBool();
    for (BasicBlock& block : *function) {
      for (Instruction& instruction : block) {
        auto* call = llvm::dyn_cast<CallInst>(&instruction);
        if (call == nullptr || !call->isTailCall() || call->isInlineAsm()) continue;
        const Function* callee = direct_callee(*call);
        const bool harmless =
            disabled || needs_of(*call).any() ||
            (callee != nullptr && (callee->isIntrinsic() || is_standard(*callee, library)));
        if (call->isMustTailCall() || (!harmless && is_in_tail_position(*call))) {
          calls.push_back(call);
        }
      }
    }
  }
  return calls;
}

// Functions whose every chain of tail calls is known to end. No member of a cycle becomes one.
llvm::SmallPtrSet<const Function*, 32> find_bounded(const FunctionSet& functions,
                                                    const std::vector<CallInst*>& tail_calls) {
  llvm::DenseMap<const Function*, unsigned> unproven;
  llvm::DenseMap<const Function*, llvm::SmallVector<const Function*, 2>> callers;
  for (const CallInst* call : tail_calls) {
    ++unproven[call->getFunction()];
    if (const Function* callee = direct_callee(*call))
      callers[callee].push_back(call->getFunction());
  }
  std::vector<const Function*> ready;
  for (const Function* function : functions) {
    if (unproven.lookup(function) == 0) ready.push_back(function);
  }
  llvm::SmallPtrSet<const Function*, 32> bounded;
  while (!ready.empty()) {
    const Function* function = ready.back();
    ready.pop_back();
    // The linker may replace a weak function with anything.
    if (llvm::GlobalValue::isInterposableLinkage(function->getLinkage())) continue;
    bounded.insert(function);
    for (const Function* caller : callers.lookup(function)) {
      if (--unproven[caller] == 0) ready.push_back(caller);
    }
  }
  return bounded;
}

}  // namespace

Jumps find_jumps(const Selection& selection) {
  FunctionSet functions = selection.counted;
  functions.set_union(selection.filtered);
  const std::vector<CallInst*> calls = find_tail_calls(functions);
  const auto bounded = find_bounded(functions, calls);
  Jumps jumps;
  for (CallInst* call : calls) {
    if (selection.counted.contains(call->getFunction()) &&
        (call->isMustTailCall() || !bounded.contains(direct_callee(*call)))) {
      jumps.insert(call);
    }
  }
  return jumps;
}

void give_own_return(CallInst& jump) {
  BasicBlock* head = jump.getParent();
  if (llvm::isa<llvm::ReturnInst>(head->getTerminator())) return;
  BasicBlock* copy = copy_path_to_return(jump)->getParent();
  head->splitBasicBlock(&jump);
  head->getTerminator()->setSuccessor(0, copy);
  llvm::MergeBlockIntoPredecessor(copy);
}

TailCalls keep_tail_calls(const Jumps& jumps) {
  TailCalls kept;
  for (CallInst* call : jumps) {
    if (is_light(*call->getFunction())) continue;
    CallInst* jump = copy_path_to_return(*call);
    BasicBlock* head = call->getParent();
    BasicBlock* rest = head->splitBasicBlock(call);
    head->getTerminator()->eraseFromParent();
    llvm::IRBuilder<> builder(head);
    if (can_start_chain(*call)) {
      builder.CreateCondBr(builder.getTrue(), rest, jump->getParent());
      kept[jump] = call;
    } else {
      builder.CreateBr(jump->getParent());
      kept[jump] = nullptr;
    }
  }
  return kept;
}

}  // namespace arcprof::pass
