// Chooses where a function needs counters, so that the count of all its code can be derived.
//
// The code is cut into "segments" at each branch, and after each call that may not come back, or
// may come back twice. Flow leaves the function at such a call, and enters again after it. So the
// counts hold whatever happens in there: a throw, a longjmp, an exit, a fork or a reset.
//
//   outside --> segment --> branch --> segment --> outside (a call) --> segment --> outside
//
// Segments and branches are the edges of a graph. Those of a spanning tree need no counter, and
// the tree takes the edges that are expected to run most.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Function.h>

#include <vector>

#include "arcprof/internal/work_format.h"
#include "pass/tail_calls.h"

namespace arcprof::pass {

struct FlowEdge {
  unsigned from = 0;
  unsigned to = 0;
  format::WorkCount count = format::WorkCount::kDerived;
  std::uint64_t frequency = 0;
  llvm::BasicBlock* block = nullptr;
  // A segment has these, in `block`. The first is where its counter would go.
  llvm::Instruction* first = nullptr;
  llvm::Instruction* last = nullptr;
  llvm::BasicBlock* target = nullptr;  // a branch has this instead
  bool follows_cut = false;            // on some way from the start of the function
};

struct FlowGraph {
  unsigned vertices = 0;
  std::vector<FlowEdge> edges;  // the first is the segment that starts the function
};

// Nothing may stand between one of `jumps` and its return, so that is no cut.
FlowGraph plan_counters(llvm::Function& function, const llvm::LoopInfo& loops, const Jumps& jumps);

}  // namespace arcprof::pass
