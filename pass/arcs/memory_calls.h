// The code generator makes calls of memcpy, memmove and memset out of some copies and fills, and
// instructions out of some calls of memcmp. To count such calls, the pass must decide before it.
#pragma once

#include <llvm/IR/InstrTypes.h>

namespace arcprof::pass {

// Turns each copy and fill into a call, unless the code generator is sure to do without one.
void make_memory_calls_explicit(llvm::Function& function);

// Whether the code generator is sure to replace this call of a library function with instructions.
bool is_inlined_comparison(const llvm::CallBase& call, llvm::StringRef callee);

}  // namespace arcprof::pass
