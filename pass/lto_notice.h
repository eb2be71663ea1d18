// Tells the user when link-time optimisation ran without the pass (see undo.h). The hooks then keep
// functions from being inlined across files, so the profile is not that of the plain build.
//
// No code of arcprof runs in such a link. So the bitcode carries a function whose assembly prints
// one line when the linker turns it into machine code, and a linker that does load the pass empties
// that function first. A warning would not do, since --fatal-warnings would fail the link.
#pragma once

#include <llvm/IR/Module.h>

#include "pass/settings/command_line.h"

namespace arcprof::pass {

bool is_for_lto(const llvm::Module& module);

// Does nothing unless the module is optimised, and meant for link-time optimisation.
void add_lto_notice(llvm::Module& module, const Arguments& arguments);

// Returns whether the module changed.
bool silence_lto_notice(llvm::Module& module);

}  // namespace arcprof::pass
