#pragma once

#include <string>

#include "tools/analysis/views/overhead.h"

namespace arcprof::formats {

// A list file, as pass/filter.cpp reads it.
std::string exclusion_list(const analysis::Exclusions& exclusions);

}  // namespace arcprof::formats
