// A thread is sampled from its first hook on, which a filter may have taken away.
#pragma once

#include <llvm/IR/Function.h>

namespace arcprof::pass {

// Whether the function looks like the first of the program or of a thread.
bool may_start_thread(const llvm::Function& function);

}  // namespace arcprof::pass
