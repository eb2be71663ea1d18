#pragma once

#include <string>

#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"

namespace arcprof::formats {

// Stacks for flame graphs, one a line, with their nanoseconds or the chosen metric.
std::string folded(const Results& results, analysis::NameLength length);

}  // namespace arcprof::formats
