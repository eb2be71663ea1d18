#pragma once

#include <string>
#include <string_view>

#include "tools/profile/resolver.h"

namespace arcprof::profile {

// Adds one file's process to the workbench's profile. What is damaged is left out, with a warning.
// Throws Error, having added nothing, if not even the header can be used.
void read_process(std::string_view bytes, const std::string& name, Workbench& workbench);

}  // namespace arcprof::profile
