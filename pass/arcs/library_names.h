// Tells which functions belong to the C and C++ libraries, and so have their calls counted.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace arcprof::pass {

bool is_in_standard_library(llvm::StringRef symbol);

// Those of libm, which the code generator may call in place of an instruction.
bool is_math_function(llvm::StringRef symbol);

// Those whose calls the code generator adds or removes freely, so that no count of them would hold.
bool is_never_counted(llvm::StringRef symbol);

// Which argument is a function that the library calls before it returns; -1 if none is.
int callback_argument(llvm::StringRef symbol);

}  // namespace arcprof::pass
