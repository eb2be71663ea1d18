// Results go to a file or to standard output, and messages to standard error.
#pragma once

#include <string_view>

#include "tools/support/output.h"
#include "tools/support/terminal.h"

namespace arcprof::cli {

// One line on standard error, whatever bytes the message holds.
void tell(std::string_view message);

// The terminal that will show what is written to this path. A file or a pipe has none.
Terminal terminal_for(std::string_view output);

}  // namespace arcprof::cli
