// OpenMP's library runs a region or a task on any of its threads, with none of the opener's frames.
#pragma once

#include <llvm/IR/Module.h>

namespace arcprof::pass {

// Hands the opener's context over with each region and task, and starts them through a function
// that borrows it (runtime/hooks/borrowed_context.h). Link-time optimisation leaves this in.
void hand_contexts_to_openmp(llvm::Module& module, llvm::Constant* link);

}  // namespace arcprof::pass
