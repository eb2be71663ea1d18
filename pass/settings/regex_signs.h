// Patterns are globs, while the tool's --focus and --hide take regular expressions. One that is
// written for the other would match nothing, so the pass points out the signs of that.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace arcprof::pass {

// Each gives the part of the pattern that only a regular expression would have, or nothing.
llvm::StringRef regex_sign_in_function(llvm::StringRef pattern);
llvm::StringRef regex_sign_in_file(llvm::StringRef pattern);

}  // namespace arcprof::pass
