#pragma once

#include <string>

#include "tools/profile/load/resolver.h"

namespace arcprof::profile {

class Moment;

// Adds one file's process to the workbench's profile. What is damaged is left out, and the result
// is a warning about that, or empty. Throws Error, having added nothing, if not even the header can
// be used.

std::string read_process(const Moment& moment, Workbench& workbench);

}  // namespace arcprof::profile
