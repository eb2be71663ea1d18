#include "pass/assembly.h"

#include <llvm/IR/InlineAsm.h>

namespace arcprof::pass {
namespace {

llvm::InlineAsm* inline_assembly(llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands,
                                 const Assembly& code, const char* label = "") {
  llvm::SmallVector<llvm::Type*, 4> types;
  for (const llvm::Value* operand : operands) types.push_back(operand->getType());
  return llvm::InlineAsm::get(llvm::FunctionType::get(result, types, false), code.text,
                              code.operands + label + "," + code.clobbers,
                              /*hasSideEffects=*/true);
}

}  // namespace

llvm::Value* emit_assembly(llvm::IRBuilder<>& builder, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> operands, const Assembly& assembly) {
  llvm::InlineAsm* code = inline_assembly(result, operands, assembly);
  llvm::CallInst* call = builder.CreateCall(code->getFunctionType(), code, operands);
  call->setDoesNotThrow();
  return call;
}

Fork emit_fork(llvm::Instruction* before, llvm::Type* result, llvm::ArrayRef<llvm::Value*> inputs,
               const Assembly& assembly) {
  llvm::BasicBlock* head = before->getParent();
  llvm::Function* function = head->getParent();
  llvm::BasicBlock* join = head->splitBasicBlock(before);
  llvm::BasicBlock* fast = llvm::BasicBlock::Create(head->getContext(), "", function, join);
  llvm::BasicBlock* slow = llvm::BasicBlock::Create(head->getContext(), "", function);
  head->getTerminator()->eraseFromParent();
  llvm::IRBuilder<>(fast).CreateBr(join);
  llvm::IRBuilder<>(slow).CreateBr(join);

  llvm::SmallVector<llvm::Value*, 4> operands(inputs.begin(), inputs.end());
#if LLVM_VERSION_MAJOR < 15
  operands.push_back(llvm::BlockAddress::get(slow));
  const char* label = ",i";
#else
  const char* label = ",!i";
#endif
  llvm::InlineAsm* code = inline_assembly(result, operands, assembly, label);
  llvm::CallBrInst* branch =
      llvm::IRBuilder<>(head).CreateCallBr(code->getFunctionType(), code, fast, {slow}, operands);
  branch->setDoesNotThrow();
  return {fast, slow, join, branch};
}

}  // namespace arcprof::pass
