// Keeps the current context right when an exception leaves a function. An exception that
// instrumented code catches needs no help, since each landing pad restores its own frame. One that
// uninstrumented code catches would leave the thrower current. So a function that such code may
// call runs its exit hook while it unwinds.
#pragma once

#include "pass/selection.h"
#include "pass/tail_calls.h"

namespace arcprof::pass {

bool may_unwind_into_foreign_code(const llvm::Function& function, const FunctionSet& instrumented,
                                  const TailCalls& tail_calls);

// Makes every exception leave the function through one `resume`, and returns that; or null if none
// can leave. Exceptions from `tail_calls` are left alone, since the frame has gone by then.
llvm::Instruction* funnel_exceptions(llvm::Function& function, const TailCalls& tail_calls);

}  // namespace arcprof::pass
