// Results go to a file or to standard output, and messages to standard error.
#pragma once

#include <string_view>

#include "tools/support/output.h"

namespace arcprof::cli {

// One line on standard error, whatever bytes the message holds.
void tell(std::string_view message);

}  // namespace arcprof::cli
