// Joins an instrumented executable or library to the runtime, with no flag at link time. Each gets
// a constructor that loads the runtime, and an abi::Link that the runtime then fills. Where no
// runtime is found the Link stays zero, and the hooks do nothing.
//
//   ELF note --> abi::Link <-- filled by arcprof_attach() <-- constructor, after dlopen
//                    ^-- read by every hook in the module
#pragma once

#include <llvm/IR/Module.h>

namespace arcprof::pass {

// Emits the module's abi::Link, the note that points to it and the constructor that loads the
// runtime. They form one comdat, so each executable or library keeps one copy.
llvm::Constant* emit_link(llvm::Module& module);

// For link time, when some object has brought that comdat already.
llvm::Constant* declare_link(llvm::Module& module);

}  // namespace arcprof::pass
