#include "pass/context_swap.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cstddef>

#include "arcprof/internal/abi.h"

namespace arcprof::pass {

using llvm::IRBuilder;
using llvm::Value;

Value* word_at(IRBuilder<>& builder, Value* start, std::uint64_t offset) {
  llvm::Type* byte = builder.getInt8Ty();
  Value* bytes = builder.CreatePointerCast(start, llvm::PointerType::getUnqual(byte));
  return builder.CreatePointerCast(builder.CreateConstGEP1_64(byte, bytes, offset),
                                   llvm::PointerType::getUnqual(builder.getInt64Ty()));
}

Value* swap_context(IRBuilder<>& builder, llvm::Constant* link, Value* context) {
  llvm::Instruction* next = &*builder.GetInsertPoint();
  llvm::Type* word = builder.getInt64Ty();
  llvm::LoadInst* entry =
      builder.CreateAlignedLoad(word, word_at(builder, link, offsetof(abi::Link, swap_context)),
                                llvm::Align(alignof(abi::Link)));
  entry->setAtomic(llvm::AtomicOrdering::Monotonic);
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(entry), next, /*Unreachable=*/false));
  auto* type = llvm::FunctionType::get(word, {word}, false);
  llvm::CallInst* call = builder.CreateCall(
      type, builder.CreateIntToPtr(entry, llvm::PointerType::getUnqual(type)), {context});
  call->setDoesNotThrow();

  builder.SetInsertPoint(next);
  llvm::PHINode* before = builder.CreatePHI(word, 2);
  before->addIncoming(builder.getInt64(0), entry->getParent());
  before->addIncoming(call, call->getParent());
  return before;
}

}  // namespace arcprof::pass
