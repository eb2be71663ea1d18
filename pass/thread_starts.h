// Finds the functions in which a thread may start. A thread is sampled only from its first hook on,
// so such a function gets a small hook even if the user's filter leaves it out.
#pragma once

#include <llvm/IR/Function.h>

namespace arcprof::pass {

// Whether the function looks like the first of the program or of a thread.
bool may_start_thread(const llvm::Function& function);

}  // namespace arcprof::pass
