// The pass's main step. It selects the functions to count, and decides where in each the hooks go:
// at the entry, before returns and tail calls, at landing pads, and around library calls.
#pragma once

#include <llvm/IR/Module.h>

#include <cstdint>

namespace arcprof::pass {

enum class Stage : std::uint8_t { kCompiling, kLinking };

// Puts hooks in the candidates of selection.h. Returns whether the module changed.
bool instrument(llvm::Module& module, Stage stage);

}  // namespace arcprof::pass
