// About how many machine instructions a piece of LLVM's IR becomes. The figures depend on the IR
// alone, so they are the same with and without -g, and whatever the hooks do to the machine code.
// Changing one changes every program's work, and so outdates the baselines of users.
#pragma once

#include <llvm/IR/Function.h>

namespace arcprof::pass {

// A note to the optimiser or the debugger, or another instruction that stands for no code.
bool is_note(const llvm::Instruction& instruction);

unsigned weight_of(const llvm::Instruction& instruction);

// What each call spends on setting up its frame and on taking it down. It is at least 1.
unsigned frame_weight(const llvm::Function& function);

}  // namespace arcprof::pass
