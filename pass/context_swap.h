// Lets code that has no entry hook read and set the current context (abi::Link::swap_context).
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstdint>

namespace arcprof::pass {

llvm::Value* word_at(llvm::IRBuilder<>& builder, llvm::Value* start, std::uint64_t offset);

// Gives 0 while nothing is recorded. Leaves the builder before the same instruction.
llvm::Value* swap_context(llvm::IRBuilder<>& builder, llvm::Constant* link, llvm::Value* context);

}  // namespace arcprof::pass
