// Which functions get hooks.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

namespace arcprof::pass {

using FunctionSet = llvm::SetVector<llvm::Function*>;

FunctionSet select_functions(llvm::Module& module);

// Keeps a function from being selected, now or when the pass runs again.
void exclude(llvm::Function& function);

}  // namespace arcprof::pass
