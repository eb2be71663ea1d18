// Writes a function's layout (arcprof/internal/work_format.h): its flow graph, and the
// instructions, lines and calls that each edge holds.
#pragma once

#include <llvm/IR/Dominators.h>

#include <string>

#include "pass/work/flow_graph.h"

namespace arcprof::pass {

// Call before any counter goes in.
std::string describe_layout(const llvm::Function& function, const FlowGraph& graph,
                            const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops);

}  // namespace arcprof::pass
