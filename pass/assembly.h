// Puts inline assembly into a function.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <string>

namespace arcprof::pass {

struct Assembly {
  std::string text;
  std::string operands;  // their constraints, without that of a label
  std::string clobbers;
};

llvm::Value* emit_assembly(llvm::IRBuilder<>& builder, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> operands, const Assembly& assembly);

// Assembly that either falls through or jumps to `slow`, which is its last operand.
struct Fork {
  llvm::BasicBlock* fast;
  llvm::BasicBlock* slow;
  llvm::BasicBlock* join;
  llvm::Value* result;
};

Fork emit_fork(llvm::Instruction* before, llvm::Type* result, llvm::ArrayRef<llvm::Value*> inputs,
               const Assembly& assembly);

}  // namespace arcprof::pass
