// Clang gives a pass plugin no arguments, so the pass reads those of the whole process. What they
// do not tell, it learns by running the compiler once more.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>

namespace arcprof::pass {

using Arguments = llvm::SmallVector<const char*, 128>;

// Those of clang's driver, compiling one file, or else of its front end alone. Response files and
// configuration files are expanded.
const Arguments& own_arguments();

bool is_driver(const Arguments& arguments);

// What a program writes to this descriptor. Null if it fails.
std::unique_ptr<llvm::MemoryBuffer> output_of(const char* program, Arguments arguments,
                                              int descriptor);

// The same for the compiler itself, given other arguments.
std::unique_ptr<llvm::MemoryBuffer> run_compiler(Arguments arguments, int descriptor);

}  // namespace arcprof::pass
