// Finds the calls that -pg has put into GCC's assembly, and removes those of unwanted functions.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

#include "pass/settings/filter.h"

namespace arcprof::pass {

// `source` is the file of the functions that have no line information.
std::string without_unwanted_hooks(llvm::StringRef assembly, const Filter& filter,
                                   llvm::StringRef source);

// The name that the assembly gives its source file, which has no folder. May be empty.
std::string source_name(llvm::StringRef assembly);

}  // namespace arcprof::pass
