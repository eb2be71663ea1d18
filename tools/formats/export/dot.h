#pragma once

#include <cstddef>
#include <string>

#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"

namespace arcprof::formats {

// The call graph of the `top` heaviest functions, for Graphviz.
std::string dot(const Results& results, analysis::NameLength length, std::size_t top);

}  // namespace arcprof::formats
