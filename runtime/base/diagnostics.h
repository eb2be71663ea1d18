// The runtime's messages. It prints nothing unless something keeps it from recording as it was
// asked to, and then one line on stderr for each cause.
#pragma once

#include <initializer_list>

namespace arcprof::runtime {

// Notes which file stderr is. A daemon may close it and reuse the number for its own data.
void remember_stderr();

// Prints the parts as one line, unless the same line has been printed before.
void print_diagnostic(std::initializer_list<const char*> parts);

// In words, for the errors that making a file can meet.
const char* describe_error(long negative_errno);

}  // namespace arcprof::runtime
