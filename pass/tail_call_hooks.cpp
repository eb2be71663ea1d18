#include "pass/tail_call_hooks.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <algorithm>

#include "pass/undo.h"

namespace arcprof::pass {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

// A larger frame stays only in the function's outermost activation, or a recursion that fitted the
// stack might no longer.
constexpr std::uint64_t kLargestSmallFrame = 256;
constexpr std::uint64_t kSlotSize = 8;
constexpr std::uint64_t kStackAlignment = 16;

std::uint64_t bytes_in(const llvm::Function& function, llvm::Type* type) {
  return function.getParent()->getDataLayout().getTypeAllocSize(type).getKnownMinValue();
}

bool has_small_frame(const llvm::Function& function) {
  std::uint64_t bytes = 0;
  for (const Instruction& instruction : llvm::instructions(function)) {
    const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (alloca == nullptr) continue;
    if (!alloca->isStaticAlloca()) return false;
    bytes += bytes_in(function, alloca->getAllocatedType()) *
             llvm::cast<llvm::ConstantInt>(alloca->getArraySize())->getZExtValue();
  }
  return bytes <= kLargestSmallFrame;
}

// The most that a caller may push after it has stored its stack pointer. Too low a figure would
// start a new chain at each call, so unusual types are taken to be on the stack.
std::uint64_t stack_argument_bytes(const llvm::Function& function) {
  const bool on_aarch64 = is_aarch64(*function.getParent());
  std::uint64_t free_words = on_aarch64 ? 8 : 6;
  std::uint64_t free_vectors = 8;
  std::uint64_t bytes = 0;
  for (const llvm::Argument& argument : function.args()) {
    if (on_aarch64 && argument.hasStructRetAttr()) continue;  // it has a register of its own
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const std::uint64_t size = llvm::alignTo(bytes_in(function, type), kSlotSize);
    llvm::Type* part = type->isArrayTy() ? type->getArrayElementType() : type;
    const bool is_word = part->isIntOrPtrTy();
    const bool is_vector = (part->isFloatingPointTy() || part->isVectorTy()) &&
                           !part->isX86_FP80Ty() && bytes_in(function, part) <= kStackAlignment;
    if (!argument.hasByValAttr() && (is_word || is_vector)) {
      std::uint64_t& free = is_word ? free_words : free_vectors;
      const std::uint64_t needed =
          is_word ? size / kSlotSize : (type->isArrayTy() ? type->getArrayNumElements() : 1);
      const bool fits = needed <= free;
      free = fits ? free - needed : 0;
      if (fits) continue;
    }
    llvm::Align alignment = function.getParent()->getDataLayout().getABITypeAlign(type);
    if (argument.hasByValAttr())
      alignment = std::max(alignment, argument.getParamAlign().valueOrOne());
    bytes = llvm::alignTo(bytes, alignment) + size;
  }
  return llvm::alignTo(bytes, kStackAlignment);
}

// The stack pointer that the function's caller had at the call.
Value* callers_stack_pointer(llvm::IRBuilder<>& builder) {
  const bool on_aarch64 = is_aarch64(*builder.GetInsertBlock()->getModule());
  Value* address = builder.CreateIntrinsic(
      on_aarch64 ? llvm::Intrinsic::sponentry : llvm::Intrinsic::addressofreturnaddress,
      {llvm::PointerType::getUnqual(builder.getInt8Ty())}, {});
  return builder.CreateAdd(builder.CreatePtrToInt(address, builder.getInt64Ty()),
                           builder.getInt64(on_aarch64 ? 0 : kSlotSize));
}

bool makes_call(const BasicBlock& block) {
  return llvm::any_of(block, [](const Instruction& instruction) {
    return llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction) &&
           !is_hook(instruction);
  });
}

// What an indirect jump needs. Its callee may go on with a chain that this function is in.
void exit_before_jump(const Hooks& hooks, Instruction* before, Value* outer) {
  if (outer != nullptr) {
    Value* is_on = llvm::IRBuilder<>(before).CreateIsNotNull(hooks.token());
    hooks.store_tail_base(llvm::SplitBlockAndInsertIfThen(is_on, before, /*Unreachable=*/false),
                          outer);
  }
  hooks.note_jump(before);
  hooks.exit(before);
}

}  // namespace

TailCallHooks::TailCallHooks(llvm::Function& function, const TailCalls& tail_calls)
    : has_small_frame_(has_small_frame(function)) {
  llvm::df_iterator_default_set<BasicBlock*> after_call;
  for (BasicBlock& block : function) {
    if (!makes_call(block)) continue;
    for (BasicBlock* reached : llvm::depth_first_ext(&block, after_call)) (void)reached;
  }
  for (BasicBlock& block : function) {
    auto* jump = llvm::dyn_cast<llvm::CallInst>(&block.front());
    if (const auto found = tail_calls.find(jump); found != tail_calls.end())
      sites_.push_back({jump, found->second, after_call.count(block.getSinglePredecessor()) != 0});
  }
}

void TailCallHooks::emit(const Hooks& hooks, Instruction* first) const {
  Value* at_entry = llvm::any_of(sites_, [](const Site& site) { return site.follows_call; })
                        ? hooks.load_tail_base(first)
                        : nullptr;
  for (const Site& site : sites_) {
    Value* outer = site.follows_call ? at_entry : nullptr;
    if (site.call != nullptr) {
      emit_choice(hooks, site, outer);
    } else {
      exit_before_jump(hooks, site.jump, outer);
    }
  }
}

// `outer` is null if `tail_base` has not changed since the entry.
void TailCallHooks::emit_choice(const Hooks& hooks, const Site& site, Value* outer) const {
  BasicBlock* jump = site.jump->getParent();
  BasicBlock* call = site.call->getParent();
  Instruction* placeholder = jump->getSinglePredecessor()->getTerminator();
  llvm::Function& function = *call->getParent();
  llvm::LLVMContext& context = function.getContext();
  llvm::MDNode* seldom = llvm::MDBuilder(context).createBranchWeights(1, 20);
  llvm::IRBuilder<> builder(placeholder);
  builder.SetCurrentDebugLocation(site.call->getDebugLoc());
  const auto new_block = [&] { return BasicBlock::Create(context, "", &function, call); };
  // Ends `block` with a branch on whether the runtime lets the frame stay.
  const auto ask = [&](BasicBlock* block, bool is_small, BasicBlock* otherwise) {
    builder.SetInsertPoint(block);
    llvm::BranchInst* branch = builder.CreateCondBr(builder.getTrue(), call, otherwise);
    branch->setCondition(hooks.may_keep_frame(branch, is_small));
  };

  BasicBlock* on = new_block();
  BasicBlock* in_chain = new_block();
  BasicBlock* timed = new_block();
  BasicBlock* go_on = new_block();
  BasicBlock* starts_chain = has_small_frame_ ? call : new_block();
  if (outer == nullptr) outer = hooks.load_tail_base(placeholder);
  builder.CreateCondBr(builder.CreateIsNull(hooks.token()), jump, on, seldom);
  placeholder->eraseFromParent();

  builder.SetInsertPoint(on);
  Value* above = callers_stack_pointer(builder);
  builder.CreateCondBr(builder.CreateICmpULE(builder.CreateSub(outer, above),
                                             builder.getInt64(stack_argument_bytes(function) + 1)),
                       in_chain, starts_chain, seldom);

  builder.SetInsertPoint(in_chain);
  builder.CreateCondBr(builder.CreateICmpSLT(hooks.token(), builder.getInt64(0)), timed, go_on,
                       seldom);
  ask(timed, has_small_frame_, go_on);

  builder.SetInsertPoint(go_on);
  Value* jumped = builder.CreateAdd(above, builder.getInt64(1));
  hooks.store_tail_base(builder.CreateBr(jump), jumped);

  if (!has_small_frame_) {
    BasicBlock* leave = new_block();
    ask(starts_chain, /*is_small=*/true, leave);
    builder.SetInsertPoint(leave);
    exit_before_jump(hooks, builder.CreateBr(jump), outer);
  }
  hooks.start_tail_chain(site.call);
  hooks.store_tail_base(site.call->getNextNode(), outer);
}

}  // namespace arcprof::pass
