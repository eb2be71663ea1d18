// The ELF notes by which the runtime learns about an executable or library, without its symbols.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Module.h>

namespace arcprof::pass {

// A note whose content is the 32-bit distance from that content to each of the targets.
llvm::GlobalVariable* add_pointing_note(llvm::Module& module, const llvm::Twine& symbol,
                                        llvm::ArrayRef<llvm::Constant*> targets);

// A note that names this compiler. The linker keeps one for each compiler that it meets.
void add_compiler_note(llvm::Module& module);

}  // namespace arcprof::pass
