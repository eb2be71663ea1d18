// What optimised code still tells of its source: where each inlined call starts, and which
// instructions the optimiser has copied.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace arcprof::pass {

// Whether running it shows that its source line ran. An optimised jump keeps any line nearby.
bool shows_line(const llvm::Instruction& instruction);

// Those that stand for several rounds of a vectorised loop, or that have copies.
llvm::DenseSet<const llvm::Instruction*> find_rewritten(const llvm::Function& function,
                                                        const llvm::LoopInfo& loops);

// Where a range-based `for` tests for its end. The source has no such test, so it is no run of a
// line.
llvm::DenseSet<const llvm::DILocation*> find_range_tests(const llvm::Function& function);

struct InlinedCall {
  const llvm::DISubprogram* callee = nullptr;
  const llvm::DILocation* site = nullptr;
  std::vector<const llvm::Instruction*> code;  // that of the calls which it inlines too
  // Where the debug information gives its parameters a value. The first of those notes stays where
  // the call began, even if the optimiser moves or drops the code.
  std::vector<const llvm::Instruction*> notes;
  bool has_sure_note = false;                // one that no deleted loop has left behind
  const llvm::Instruction* start = nullptr;  // runs once in each call; null if none is known to
};

std::vector<InlinedCall> find_inlined_calls(const llvm::Function& function,
                                            const llvm::DominatorTree& dominators,
                                            const llvm::LoopInfo& loops);

}  // namespace arcprof::pass
