// Honours __attribute__((no_instrument_function)).
//
// Clang leaves no trace of that attribute in the IR unless it is asked for hooks of its own, and it
// loads a pass plugin only after it has freed the syntax tree. So where a file's text mentions the
// attribute, the front end is run once more, with -pg, to see which functions it leaves out.
#pragma once

#include <llvm/IR/Module.h>

namespace arcprof::pass {

// Call before optimisation, so that copies of a function inherit its mark.
void exclude_opted_out(llvm::Module& module);

}  // namespace arcprof::pass
