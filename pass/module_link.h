// Joins an instrumented executable or library to the runtime, with no flag at link time. Each gets
// a constructor that loads the runtime, and an abi::Link that the runtime then fills. Where no
// runtime is found the Link stays zero, and the hooks do nothing.
//
//   ELF note --> abi::Link <-- filled by arcprof_attach() <-- constructor, after dlopen
//                    ^-- read by every hook in the module
#pragma once

#include <llvm/IR/Module.h>

namespace arcprof::pass {

// Emits the module's abi::Link, the notes and the constructor that loads the runtime.
//
// The linker keeps one constructor, as a comdat. The Link is a weak symbol outside it, since
// `objcopy --localize-hidden` may give some objects a Link of their own, which must outlive their
// comdat. All of them lie in one section, whose bounds are in the note.
llvm::Constant* emit_link(llvm::Module& module);

// For link time, when some object has brought all that already.
llvm::Constant* declare_link(llvm::Module& module);

// Makes it a hidden member of that comdat, of which each executable or library keeps one copy.
void keep_one_copy(llvm::GlobalObject& member, llvm::StringRef comdat);

}  // namespace arcprof::pass
