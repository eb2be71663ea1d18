// Clang gives a pass plugin no arguments, so the pass reads those of the whole process.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/StringSaver.h>

namespace arcprof::pass {

using Arguments = llvm::SmallVector<const char*, 128>;

// Those of clang's driver, compiling one file, or else of its front end alone. Response files are
// expanded.
Arguments own_arguments(llvm::StringSaver& saver);

}  // namespace arcprof::pass
