#pragma once

#include <llvm/IR/Module.h>

namespace arcprof::pass {

// Returns whether the module changed.
bool instrument(llvm::Module& module);

}  // namespace arcprof::pass
