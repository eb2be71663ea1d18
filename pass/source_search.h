// Searches a source file and its headers for a word, without preprocessing them. opt_out.h uses it
// to skip its second run of the front end for nearly every file.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace arcprof::pass {

// Whether `word` stands on the compiler's command line, in the source file, or in a header that it
// may include from outside the compiler's own folders. A quick look at the text: conditions are
// ignored, and an #include that needs a macro is not followed. A precompiled header holds its
// identifiers as text too. A C++ module may import others from anywhere, so one counts as a
// mention.
bool source_may_mention(llvm::StringRef word, llvm::StringRef source,
                        llvm::ArrayRef<const char*> arguments);

}  // namespace arcprof::pass
