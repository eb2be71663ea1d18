// A function whose hooks never ran may still have run, inlined in its callers. This tells for which
// functions that cannot be ruled out.
#pragma once

#include "pass/selection.h"

namespace arcprof::pass {

// Call before the optimiser runs.
void note_direct_calls(llvm::Module& module);

FunctionSet find_inlined_functions(llvm::Module& module);

}  // namespace arcprof::pass
