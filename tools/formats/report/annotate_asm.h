// One function's instructions with their time, or their share of another metric.
#pragma once

#include <string>

#include "tools/formats/report/annotate.h"
#include "tools/profile/symbols/machine_code.h"

namespace arcprof::formats {

// The profile must have been loaded with `code`. Throws Error if no instruction has a figure.
std::string annotate_asm(const Results& results, VertexId vertex, profile::MachineCode& code,
                         analysis::NameLength length, const ReadSource& read_source);

}  // namespace arcprof::formats
