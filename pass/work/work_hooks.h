// Emits the code of a work build that arcprof/internal/work_format.h describes.
#pragma once

#include <llvm/IR/Instructions.h>

#include "pass/hooks.h"

namespace arcprof::pass {

// Returns the frame's cell, which is `spare_cell` while nothing is recorded. `entered` is what the
// entry hook has found, if it has looked. Splits the block.
FoundCell emit_cell_search(llvm::Instruction* before, llvm::Constant* link,
                           llvm::Constant* descriptor, llvm::Constant* spare_cell,
                           const FoundCell& entered);

// Returns the address of the counters. After any call, a fork may have changed it.
llvm::Value* emit_cell_reading(llvm::Instruction* before, llvm::Value* cell);

void emit_counter(llvm::Instruction* before, llvm::Value* counters, unsigned index);

}  // namespace arcprof::pass
