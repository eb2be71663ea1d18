// Emits the arc hook (include/arcprof/internal/abi.h), which counts a call by its return address.
// It is all that a function of a light build has, and library calls get it in a stub.
#pragma once

#include <llvm/IR/Function.h>

namespace arcprof::pass {

void emit_arc_hook(llvm::Instruction* before, llvm::Constant* link, llvm::Constant* descriptor);

// Gives the naked function `stub` its body: the hook, and then a jump to `target`. `by_context`
// keeps the calls of each calling context apart.
void emit_stub_body(llvm::Function& stub, const llvm::Function& target, llvm::Constant* link,
                    llvm::Constant* descriptor, bool by_context);

}  // namespace arcprof::pass
