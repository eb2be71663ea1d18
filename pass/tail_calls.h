// An exit hook after a tail call makes it an ordinary call. That shows the true caller, but would
// overflow the stack of a program that relies on an endless chain of such calls. So a tail call is
// one of three kinds:
//
// - If its chain is known to end, it becomes an ordinary call.
// - Any other direct call is compiled twice, and is an ordinary call only at the start of a chain.
// - An indirect or musttail call stays a jump, after the exit hook. Such calls are mostly a
//   threaded interpreter's, whose handlers are better shown side by side than under one another.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include "pass/selection.h"

namespace arcprof::pass {

// The counted functions' tail calls that may be part of an endless chain.
using Jumps = llvm::SetVector<llvm::CallInst*>;
Jumps find_jumps(const Selection& selection);

// Replaces the jump with one that is followed by a return in its own block. Leaves dead blocks.
void give_own_return(llvm::CallInst& jump);

// Maps each call that may stay a jump to its twin, the ordinary call, or to null. A jump has a
// block of its own, which ends in its return. The one block before it branches to the twin's too.
using TailCalls = llvm::DenseMap<const llvm::CallInst*, llvm::CallInst*>;

// Prepares those of a default build for tail_call_hooks.h.
TailCalls keep_tail_calls(const Jumps& jumps);

}  // namespace arcprof::pass
