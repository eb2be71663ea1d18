// Decides which tail calls must stay tail calls. An exit hook after a tail call makes it an
// ordinary call. That shows the true caller, but would overflow the stack of a program that relies
// on an endless chain of such calls, as some interpreters do.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

#include "pass/selection.h"

namespace arcprof::pass {

using CallSet = llvm::SmallPtrSet<llvm::CallInst*, 16>;

// The counted functions' tail calls that may be part of an unbounded chain, and so must follow the
// exit hook. Each is left in the same block as its return.
CallSet keep_tail_calls(const Selection& selection);

}  // namespace arcprof::pass
